from markdown_it import MarkdownIt

_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def render(text: str) -> str:
    """A lead's Markdown as HTML. Any HTML in it stays text."""
    return _markdown.render(text)
