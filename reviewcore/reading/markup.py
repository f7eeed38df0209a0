"""Tells a column that stores HTML from one that only mentions it, and resolves the markup."""

from __future__ import annotations

import html.entities
import re
from collections.abc import Sequence

_BLOCKS = "p|div|ul|ol|blockquote|table|h[1-6]"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|sub|sup|small|code|pre|input|td|th|tbody|hr"
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*+)?\s*/?"
_TAG = re.compile(rf"(?i)<(/?)(?:(br|li|tr)|({_BLOCKS})|{_INLINE}){_ATTRIBUTES}>(\n?)")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
# What software writes and a reviewer does not type. "<b>" or "<script>" alone proves nothing.
_SIGNS = re.compile(r"(?i)<br\s*/?>|</(?:p|div|li)>|&(?:#\d+|#x[0-9a-f]+|amp|quot|nbsp|[lr]squo);")
_MIN_SHARE = 0.01


def stores_html(values: Sequence[str]) -> bool:
    marked = sum(bool(_SIGNS.search(v)) for v in values if "<" in v or "&" in v)
    return marked > _MIN_SHARE * len(values)


def _replace_tag(tag: re.Match[str]) -> str:
    closing, line, block, newline = tag.groups()
    if block:
        return "\n\n"
    if line:
        return "" if closing and line.lower() != "br" else "\n"
    return newline


def _replace_entity(entity: re.Match[str]) -> str:
    # `html.unescape` alone would turn the "&not" of "&notes;" into a sign.
    known = entity[0][1] == "#" or entity[0][1:] in html.entities.html5
    return html.unescape(entity[0]) if known else entity[0]


def html_to_text(value: str) -> str:
    """Only real tags go, so "<3" and "a < b" stay."""
    if "<" in value:
        value = re.sub(r"\n{3,}", "\n\n", _TAG.sub(_replace_tag, value)).strip()
    return _ENTITY.sub(_replace_entity, value) if "&" in value else value
