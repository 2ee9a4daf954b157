"""Markdown's blocks, with the lines they stand on.

mistune keeps no positions. So it is given a copy in which each line ends in a tag with its number,
and the tags are read back from its tokens. What a block says is then taken from the real lines.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import field
from typing import Any, Literal

from termdeck.core.dataclass import dataclass
from termdeck.plans.parsing.wording import Purpose

Kind = Literal["heading", "item", "paragraph", "code", "comment", "html", "other"]
Token = dict[str, Any]

_SPACE = "[ \t\xa0\u2000-\u200b\u202f\u3000]"
_BULLET = r"[-*+•◦▪▫●○■‣⁃∙·–—−]"
MARKER = re.compile(rf"{_SPACE}*(?:{_BULLET}|(?P<number>\d{{1,9}}[.)]))(?:{_SPACE}+|$)")
BOX = re.compile(rf"\[(?:{_SPACE}?(?P<tick>[xX✓✔]){_SPACE}?|[-~/]|{_SPACE}{{0,2}})\](?![(:])")

_INDENT = re.compile(f"{_SPACE}*")
_SPACES = re.compile(f"{_SPACE}+")
_FENCE = re.compile(r"`{3,}|~{3,}")
# A tag would change what these lines mean: rules, underlines, bare fences and bare markers.
_BARE = re.compile(r"[-*_=+#> ]*|`{3,}|~{3,}|\d{1,9}[.)]")
_TAG = re.compile("\0(\\d+)")
_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*\n(?:.*\n){0,200}?(?:---|\.\.\.)\n")
_KINDS: dict[str, Kind] = {
    "heading": "heading",
    "list_item": "item",
    "paragraph": "paragraph",
    "block_text": "paragraph",
    "block_code": "code",
    "block_html": "html",
}


@dataclass
class MarkdownBlock:
    kind: Kind
    start: int
    end: int
    """Its first line and the one after its last, from 0."""
    text: str = ""
    """The words of a heading or paragraph on one line; the content of code."""
    level: int = 0
    """A heading's level, from 1."""
    info: str = ""
    """The language of a fence."""
    numbered: bool = False
    ticked: bool | None = None
    """None unless it is an item with a box."""
    unclosed: bool = False
    purpose: Purpose = ""
    """What the heading or the label above it says that it is."""
    children: list["MarkdownBlock"] = field(default_factory=list)

    def walk(self) -> Iterator["MarkdownBlock"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def lead(self) -> "MarkdownBlock | None":
        """The paragraph that an item opens with."""
        opening = self.children[0] if self.children else None
        return opening if opening and opening.kind == "paragraph" else None

    @property
    def opening(self) -> str:
        return self.lead.text if self.lead else ""

    @property
    def is_one_line(self) -> bool:
        return self.end == self.start + 1


def read_blocks(lines: Sequence[str]) -> list[MarkdownBlock]:
    """The top-level blocks. Each item of a list is a block, and the list itself is none."""
    from mistune import BlockParser, BlockState

    plain = _plain(lines)
    state = BlockState()
    state.process(
        "".join(
            f"{line}\n" if _BARE.fullmatch(line.lstrip()) else f"{line}\0{number}\n"
            for number, line in enumerate(plain)
        )
    )
    BlockParser(max_nested_level=8).parse(state)
    return _BlockReader(lines, plain).blocks(state.tokens)


def _plain(lines: Sequence[str]) -> list[str]:
    """The same lines with one kind of space and of bullet, no margin and no front matter."""
    plain = [_plain_line(line) for line in lines]
    margin = min((_indent(line) for line in plain if line), default=0)
    plain = [line[margin:] for line in plain]
    if front := _FRONT_MATTER.search("\n".join(plain[:220]) + "\n"):
        hidden = front.string.count("\n", 0, front.end())
        if not front.string[: front.start()].strip():
            plain[:hidden] = [""] * hidden
    return plain


def _plain_line(line: str) -> str:
    indent = _INDENT.match(line)[0]  # type: ignore[index]
    words = _SPACES.sub(" ", line[len(indent) :]).rstrip()
    if (marker := MARKER.match(words)) and not _BARE.fullmatch(words):
        rest = words[marker.end() :]
        if not marker["number"]:
            words = f"- {rest}"
        elif BOX.match(rest):  # Only a list that starts at 1 may follow a paragraph directly.
            words = f"1. {rest}"
    return " " * len(indent.expandtabs(4)) + words if words else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _tagged_lines(token: Token) -> list[int]:
    info = token.get("attrs", {}).get("info", "")
    own = _TAG.findall(f"{info}\n{token.get('text', '')}\n{token.get('raw', '')}")
    inner = [line for child in token.get("children", ()) for line in _tagged_lines(child)]
    return [*map(int, own), *inner]


class _BlockReader:
    def __init__(self, lines: Sequence[str], plain: Sequence[str]) -> None:
        self._lines, self._plain = lines, plain

    def blocks(self, tokens: list[Token]) -> list[MarkdownBlock]:
        flat = (one for t in tokens for one in (t["children"] if t["type"] == "list" else [t]))
        blocks: list[MarkdownBlock] = []
        for block in sorted(filter(None, map(self._block, flat)), key=lambda one: one.start):
            if blocks and self._meant_inside(block, blocks[-1]):
                blocks[-1].children.append(block)
                blocks[-1].end = block.end
            else:
                blocks.append(block)
        return blocks

    def _meant_inside(self, block: MarkdownBlock, before: MarkdownBlock) -> bool:
        """Whether a block is meant as part of the item before it.

        People indent by two under `1.` and by three under `10.`, which is less than CommonMark
        asks.
        """
        deeper = _indent(self._plain[block.start]) - _indent(self._plain[before.start])
        return before.kind == "item" and block.kind != "heading" and deeper >= 2

    def _block(self, token: Token) -> MarkdownBlock | None:
        if not (tagged := _tagged_lines(token)):
            return None
        block = MarkdownBlock(_KINDS.get(token["type"], "other"), min(tagged), max(tagged) + 1)
        if block.kind == "item":
            self._fill_item(block, token)
        elif block.kind == "code":
            self._fill_code(block, token)
        elif block.kind == "html" and token["raw"].lstrip().startswith("<!--"):
            block.kind, block.unclosed = "comment", "-->" not in token["raw"]
        elif block.kind in ("heading", "paragraph"):
            block.text = " ".join(self._lines[line].strip() for line in tagged)
        if block.kind == "heading":
            block.level = token["attrs"]["level"]
            words = _SPACES.sub(" ", block.text)
            if token["style"] == "setext":
                block.text, block.end = words, block.end + 1
            else:
                block.text = re.sub(r"^#+ | #+$", "", words)
        return block

    def _fill_item(self, item: MarkdownBlock, token: Token) -> None:
        item.children = self.blocks(token["children"])
        item.end = max([item.end, *(child.end for child in item.children)])
        lead = item.lead
        if lead and (marker := MARKER.match(lead.text)):
            item.numbered = bool(marker["number"])
            lead.text = lead.text[marker.end() :]
            if box := BOX.match(lead.text):
                item.ticked = bool(box["tick"])
                lead.text = lead.text[box.end() :].strip()

    def _fill_code(self, code: MarkdownBlock, token: Token) -> None:
        if token["style"] != "fenced":
            code.text = "\n".join(self._lines[code.start : code.end])
            return
        info = token.get("attrs", {}).get("info", "")
        code.info = _TAG.sub("", info).strip().lower()
        if not info:
            code.start -= token["raw"].count("\n", 0, token["raw"].index("\0")) + 1
        closing = code.start + 1 + token["raw"].removesuffix("\n").count("\n") + bool(token["raw"])
        code.unclosed = not _FENCE.search("".join(self._plain[closing : closing + 1]))
        code.end = min(closing + (not code.unclosed), len(self._lines))
        code.text = "\n".join(self._lines[code.start + 1 : closing])
