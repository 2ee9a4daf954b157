"""A tab's tree of tiled panes. Every function is pure; a pane is its session's id."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from termdeck.core.dataclass import dataclass

Side = Literal["right", "down"]
Direction = Literal["left", "right", "up", "down"]
Arrangement = Literal["grid", "columns", "rows", "main-left", "main-top"]
Route = tuple[int, ...]
"""The way from the root to a split: 0 for each `first`, 1 for each `second`."""

_MAIN_SHARE = 0.6
SMALLEST_PANE = 3
"""A border on each side, and one cell between them."""


@dataclass(frozen=True)
class Split:
    side: Side
    """Where `second` is, seen from `first`."""
    first: "Node"
    second: "Node"
    ratio: float = 0.5

    @cached_property
    def panes(self) -> tuple[str, ...]:
        return (*panes(self.first), *panes(self.second))


Node: TypeAlias = Split | str


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    def inside(self) -> "Rect":
        """What a border leaves. A rectangle too small for a border has none."""
        if min(self.width, self.height) < SMALLEST_PANE:
            return self
        return Rect(self.x + 1, self.y + 1, self.width - 2, self.height - 2)

    def extent(self, side: Side) -> tuple[int, int]:
        """Start and length, along the axis that a split to `side` divides."""
        return (self.x, self.width) if side == "right" else (self.y, self.height)


_ROOM_TO_WORK = Rect(0, 0, 45, 14)
"""In a smaller pane, an agent's dialog no longer fits."""


class Divider(NamedTuple):
    route: Route
    split: Split
    area: Rect
    position: int
    """The first column or line of `split.second`."""


def panes(node: Node) -> list[str]:
    return [node] if isinstance(node, str) else list(node.panes)


def substitute(node: Node, new: Mapping[str, Node]) -> Node:
    if isinstance(node, str):
        return new.get(node, node)
    return replace(node, first=substitute(node.first, new), second=substitute(node.second, new))


def only(node: Node, kept: Collection[str]) -> Node | None:
    """The tree that is left when all other panes give up their room."""
    if isinstance(node, str):
        return node if node in kept else None
    first, second = only(node.first, kept), only(node.second, kept)
    return replace(node, first=first, second=second) if first and second else first or second


def remove(node: Node, pane: str) -> Node | None:
    return only(node, {*panes(node)} - {pane})


def with_ratios(node: Node, part: Node) -> Node:
    """`node` with the ratios of `part`, which `only` has made of it."""
    if isinstance(node, str) or isinstance(part, str):
        return node
    kept = set(panes(part))
    if kept.isdisjoint(panes(node.second)):
        return replace(node, first=with_ratios(node.first, part))
    if kept.isdisjoint(panes(node.first)):
        return replace(node, second=with_ratios(node.second, part))
    first, second = with_ratios(node.first, part.first), with_ratios(node.second, part.second)
    return Split(node.side, first, second, part.ratio)


def arrange(order: Sequence[str], how: Arrangement) -> Node:
    """Give every pane the same room, or every pane but the first, which is the main one."""
    if how in ("main-left", "main-top") and order[1:]:
        sides: tuple[Side, Side] = ("right", "down") if how == "main-left" else ("down", "right")
        return Split(sides[0], order[0], _chain(order[1:], sides[1]), _MAIN_SHARE)
    if how != "grid":
        return _chain(order, "right" if how == "columns" else "down")
    across = math.ceil(math.sqrt(len(order)))
    rows = [_chain(order[n : n + across], "right") for n in range(0, len(order), across)]
    return _chain(rows, "down")


def _chain(nodes: Sequence[Node], side: Side) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    half = len(nodes) // 2
    return Split(side, _chain(nodes[:half], side), _chain(nodes[half:], side), half / len(nodes))


def _least(node: Node, side: Side) -> int:
    if isinstance(node, str):
        return SMALLEST_PANE
    sizes = _least(node.first, side), _least(node.second, side)
    return sum(sizes) if node.side == side else max(sizes)


def _first_length(split: Split, length: int, wanted: int) -> int:
    low, high = _least(split.first, split.side), length - _least(split.second, split.side)
    return min(max(wanted, low), high) if low <= high else min(max(wanted, 0), length)


def halves(split: Split, area: Rect) -> tuple[Rect, Rect]:
    length = area.extent(split.side)[1]
    cut = _first_length(split, length, round(length * split.ratio))
    if split.side == "right":
        return area._replace(width=cut), area._replace(x=area.x + cut, width=length - cut)
    return area._replace(height=cut), area._replace(y=area.y + cut, height=length - cut)


def tile(node: Node, area: Rect) -> dict[str, Rect]:
    """Where each pane goes. On a tiny terminal some get no room at all."""
    if isinstance(node, str):
        return {node: area}
    first, second = halves(node, area)
    return tile(node.first, first) | tile(node.second, second)


def dividers(node: Node, area: Rect, route: Route = ()) -> Iterator[Divider]:
    """Every split, outermost first."""
    if isinstance(node, Split):
        first, second = halves(node, area)
        yield Divider(route, node, area, second.extent(node.side)[0])
        yield from dividers(node.first, first, (*route, 0))
        yield from dividers(node.second, second, (*route, 1))


def divider_at(node: Node, area: Rect, x: int, y: int) -> Divider | None:
    """The split whose two borders meet at this cell."""
    for divider in dividers(node, area):
        along = x if divider.split.side == "right" else y
        if divider.area.holds(x, y) and along in (divider.position - 1, divider.position):
            return divider
    return None


def move_divider(node: Node, divider: Divider, position: int) -> Node:
    start, length = divider.area.extent(divider.split.side)
    ratio = _first_length(divider.split, length, position - start) / max(1, length)
    return _with_ratio(node, divider.route, ratio)


def _with_ratio(node: Node, route: Route, ratio: float) -> Node:
    if isinstance(node, str):
        return node
    if not route:
        return replace(node, ratio=ratio)
    if route[0]:
        return replace(node, second=_with_ratio(node.second, route[1:], ratio))
    return replace(node, first=_with_ratio(node.first, route[1:], ratio))


def resize(node: Node, area: Rect, pane: str, direction: Direction, cells: int) -> Node:
    """Move the nearest divider that bounds `pane` on that axis."""
    side = "right" if direction in ("left", "right") else "down"
    around = [d for d in dividers(node, area) if d.split.side == side and pane in panes(d.split)]
    if not around:
        return node
    step = cells if direction == side else -cells
    return move_divider(node, around[-1], around[-1].position + step)


def neighbours(rects: Mapping[str, Rect], pane: str, direction: Direction) -> list[str]:
    """The panes that touch `pane` on that side."""
    along: Side = "right" if direction in ("left", "right") else "down"
    across: Side = "down" if along == "right" else "right"
    start, length = rects[pane].extent(along)
    low, breadth = rects[pane].extent(across)
    found = []
    for other, rect in rects.items():
        (begin, size), (side_low, side_breadth) = rect.extent(along), rect.extent(across)
        touches = begin == start + length if direction == along else begin + size == start
        if other != pane and touches and side_low < low + breadth and low < side_low + side_breadth:
            found.append(other)
    return found


def opposite(rects: Mapping[str, Rect], pane: str, direction: Direction) -> list[str]:
    """For a pane at the edge on that side, the panes in line with it at the opposite edge."""
    along: Side = "right" if direction in ("left", "right") else "down"
    extents = [rect.extent(along) for rect in rects.values()]
    span = max(begin + size for begin, size in extents) - min(begin for begin, _ in extents)
    shift = -span if direction == along else span
    x, y, width, height = rects[pane]
    outside = (
        Rect(x + shift, y, width, height) if along == "right" else Rect(x, y + shift, width, height)
    )
    return neighbours({**rects, pane: outside}, pane, direction)


def roomiest_split(rects: Mapping[str, Rect]) -> tuple[str, Side] | None:
    """Where a new pane fits best; None when both halves would be too small to work in."""
    pane = max(reversed(list(rects)), key=lambda key: rects[key].width * rects[key].height)
    _, _, width, height = rects[pane]
    if width >= 120 and width > 2.5 * height:
        return pane, "right"
    if height >= 2 * _ROOM_TO_WORK.height:
        return pane, "down"
    return (pane, "right") if width >= 2 * _ROOM_TO_WORK.width else None
