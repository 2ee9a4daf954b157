"""Markdown as styled lines. Line breaks stay where the writer put them, and HTML stays text."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

from termdeck.core.dataclass import dataclass
from termdeck.ui.text.blocks import indented, safe_lines, verbatim
from termdeck.ui.text.highlight import highlight
from termdeck.ui.text.spans import Line, clip, plain, wrap
from termdeck.ui.text.table import table_lines

Token = dict[str, Any]

# Markdown is parsed a section at a time, so the start of a huge message shows at once.
_SECTION = 8_000
_LONGEST_PARSED = 60_000
_LONGEST_PARAGRAPH = 6_000
_BULLETS = "•◦▪"
_INLINE_ROLES = {"strong": "strong", "emphasis": "emphasis", "strikethrough": "strike"}
_LANGUAGE_ALONE = re.compile(r"[A-Za-z0-9+#-]*")
_ENTITY = re.compile(r"&#?\w{1,32};")
_FENCE_OR_BREAK = re.compile(r"^[ \t]*(`{3,}(?=[^`\n]*$)|~{3,})(.*)$|\n\n(?=[^\s`~])", re.MULTILINE)


@dataclass(frozen=True)
class CodeBlock:
    language: str
    code: str
    """Exactly as written, for the clipboard."""


def markdown_lines(text: str, columns: int, base: str = "text") -> Iterator[Line]:
    """Lazy: only the lines that are taken cost time."""
    for index, section in enumerate(_sections(text)):
        if index:
            yield []
        if len(section) > _LONGEST_PARSED:
            lines = verbatim(section, base, columns)
        else:
            lines = _blocks(_parser()(section), columns, base, 0)
        yield from (clip(line, columns) for line in lines)


def code_blocks(text: str) -> list[CodeBlock]:
    def within(tokens: Sequence[Token]) -> Iterator[CodeBlock]:
        for token in tokens:
            if token["type"] == "block_code":
                yield CodeBlock(_language(token), token["raw"].removesuffix("\n"))
            yield from within(token.get("children", ()))

    sections = (section for section in _sections(text) if "```" in section or "~~~" in section)
    return [block for section in sections for block in within(_parser()(section))]


@cache
def _parser() -> Callable[[str], Any]:
    import mistune
    from mistune.plugins.table import table_in_list, table_in_quote

    class BoundedInlineParser(mistune.InlineParser):
        """Unmatched marks take quadratic time, so a paragraph of great length stays plain."""

        def __call__(self, s: str, env: Any) -> list[Token]:
            if len(s) > _LONGEST_PARAGRAPH:
                return [{"type": "inline_html", "raw": s}]
            return super().__call__(s, env)

    names = ("table", "task_lists", "strikethrough", "url")
    plugins = [*map(mistune.plugins.import_plugin, names), table_in_list, table_in_quote]
    blocks = mistune.BlockParser()
    # A line such as `[error]: full` would be taken for a link's definition, and not be shown.
    for rules in (blocks.rules, blocks.list_rules, blocks.block_quote_rules):
        rules.remove("ref_link")
    parse = mistune.Markdown(block=blocks, inline=BoundedInlineParser(), plugins=plugins)
    return lambda text: parse(text.encode(errors="replace").decode())  # A link takes no surrogate.


def _sections(text: str) -> Iterator[str]:
    """Cut at blank lines that are outside code."""
    start, fence = 0, ""
    for found in _FENCE_OR_BREAK.finditer(text):
        if not found[1]:
            if not fence and found.start() - start >= _SECTION:
                yield text[start : found.start() + 1]
                start = found.end()
        elif not fence:
            fence = found[1]
        elif found[1].startswith(fence) and not found[2].strip():
            fence = ""
    yield text[start:]


def _blocks(
    tokens: Sequence[Token], columns: int, base: str, depth: int, tight: bool = False
) -> Iterator[Line]:
    for index, token in enumerate(token for token in tokens if token["type"] != "blank_line"):
        if index and not tight:
            yield []
        yield from _block(token, columns, base, depth)


def _block(token: Token, columns: int, base: str, depth: int) -> Iterator[Line]:
    children = token.get("children", [])
    match token["type"]:
        case "heading":
            level = token["attrs"]["level"]
            yield from _paragraph(
                children, columns, f"{base} {'heading' if level < 4 else 'strong'}"
            )
            if level == 1:
                yield [("border", "─" * columns)]
        case "block_code":
            if not _LANGUAGE_ALONE.fullmatch(info := token.get("attrs", {}).get("info", "")):
                yield from indented(verbatim(info, "muted", columns - 2), ("border", "┌ "))
            for line in highlight(list(safe_lines(token["raw"])), _language(token)):
                yield from indented(wrap(line, columns - 2), ("border", "│ "), ("border", "┆ "))
        case "block_quote":
            quoted = _blocks(children, columns - 2, f"{base} quote", depth)
            yield from indented(quoted, ("quote", "▎ "), ("quote", "▎ "))
        case "list":
            yield from _list(token, columns, base, depth)
        case "table":
            head, *body = (part["children"] for part in children)
            rows = [_cells(row["children"], base) for part in body for row in part]
            aligns = [cell["attrs"]["align"] or "" for cell in head]
            yield from table_lines(_cells(head, base), rows, aligns, columns)
        case "thematic_break":
            yield [("border", "─" * columns)]
        case _ if "raw" in token:
            yield from verbatim(token["raw"].rstrip("\n"), base, columns)
        case _:
            yield from _paragraph(children, columns, base)


def _list(token: Token, columns: int, base: str, depth: int) -> Iterator[Line]:
    items, first = token["children"], token["attrs"].get("start", 1)
    digits = len(str(first + len(items) - 1))
    for number, item in enumerate(items, first):
        label = f"{number:>{digits}}. " if token["attrs"]["ordered"] else ""
        if item["type"] == "task_list_item":
            done = item["attrs"]["checked"]
            marker = ("ok", f"{label}[✓] ") if done else ("muted", f"{label}[ ] ")
        else:
            marker = ("muted", label or f"{_BULLETS[depth % len(_BULLETS)]} ")
        if number > first and not token["tight"]:
            yield []
        room = columns - len(marker[1])
        lines = list(_blocks(item["children"], room, base, depth + 1, token["tight"]))
        yield from indented(lines or [[]], marker)


def _paragraph(tokens: Sequence[Token], columns: int, base: str) -> Iterator[Line]:
    for line in _inline_lines(tokens, base):
        yield from wrap(line, columns)


def _cells(cells: Sequence[Token], base: str) -> list[Line]:
    return [[span for line in _inline_lines(c["children"], base) for span in line] for c in cells]


def _inline_lines(tokens: Sequence[Token], base: str) -> list[Line]:
    lines: list[Line] = [[]]
    for role, text in _inline(tokens, base):
        for index, piece in enumerate(text.split("\n")):
            if index:
                lines.append([])
            lines[-1] += ((role, safe) for safe in safe_lines(piece))
    return lines


def _inline(tokens: Sequence[Token], role: str) -> Iterator[tuple[str, str]]:
    for token in tokens:
        kind, children = token["type"], token.get("children", [])
        match kind:
            case "text":
                yield role, _ENTITY.sub(lambda entity: html.unescape(entity[0]), token["raw"])
            case "codespan":
                yield f"{role} code", token["raw"]
            case "softbreak" | "linebreak":
                yield role, "\n"
            case "link" | "image":
                label, url = list(_inline(children, f"{role} link")), unquote(token["attrs"]["url"])
                yield from label
                # A label may claim to be any address, so the true one is always in view.
                if unquote(plain(label)) != url.removeprefix("mailto:"):
                    yield "muted", f" ({url})"
                if title := token["attrs"].get("title"):
                    yield "muted", f" “{title}”"
            case _ if kind in _INLINE_ROLES:
                yield from _inline(children, f"{role} {_INLINE_ROLES[kind]}")
            case _:
                yield role, token.get("raw", "")


def _language(token: Token) -> str:
    return re.split(r"[\s,{]", token.get("attrs", {}).get("info", ""), maxsplit=1)[0]
