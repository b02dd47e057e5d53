"""The annotation page's own styles and modules, packed for a page that cannot reach this server."""

import posixpath
import re
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.conf import settings

PREFIX = "sluice/"
_IMPORT = re.compile(r"""(?<=["`])\.\.?/[\w./${}-]+\.js(?=["`])""")
_STYLE_SHEET = re.compile(r'new URL\("([\w./-]+\.css)", import\.meta\.url\)')
# Turkle takes a template of 64 KB, unless its administrator allows more.
_COMMENTS_AND_INDENTS = re.compile(r"^ *(//.*|/\*.*\*/)?\n|^ +", re.MULTILINE)


def _source(name: str) -> str:
    return _COMMENTS_AND_INDENTS.sub("", Path(settings.STATIC_ROOT, name).read_text("utf-8"))


def _address(content_type: str, content: str) -> str:
    return f"data:{content_type};charset=utf-8,{quote(content, safe=' !()*+,/:;=?@[]^`{|}')}"


def _beside(name: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))


def styles(*names: str) -> str:
    return "".join(map(_source, names))


def import_map(*names: str) -> dict[str, Any]:
    """Those of the modules that exist, and all that they import by a fixed name."""
    imports: dict[str, str] = {}
    waiting = set(names)

    def bare(name: str, match: re.Match[str]) -> str:
        waiting.add(imported := _beside(name, match[0]))
        return PREFIX + imported

    def inline(name: str, match: re.Match[str]) -> str:
        return '"' + _address("text/css", _source(_beside(name, match[1]))) + '"'

    while waiting:
        name = waiting.pop()
        if PREFIX + name not in imports and Path(settings.STATIC_ROOT, name).exists():
            source = _STYLE_SHEET.sub(partial(inline, name), _IMPORT.sub(partial(bare, name), _source(name)))
            imports[PREFIX + name] = _address("text/javascript", source)
    return {"imports": dict(sorted(imports.items()))}
