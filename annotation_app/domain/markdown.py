from functools import lru_cache

from markdown_it import MarkdownIt

_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@lru_cache(maxsize=32)  # Everyone who arrives asks for the same instructions.
def render(text: str) -> str:
    """A lead's Markdown as HTML. Any HTML in it stays text."""
    return _markdown.render(text)
