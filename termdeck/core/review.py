"""A comment on some lines of a diff, and how those lines are found again after they have moved."""

from collections.abc import Sequence
from typing import Any

from termdeck.core.dataclass import dataclass
from termdeck.core.text import visible

_LONGEST_QUOTED = 400
_LEAST_TELLING = 8
"""A shorter line, such as a closing bracket, is known only by the lines around it."""


def quotable(text: str) -> str:
    """A line as a comment keeps it: the same whether it was read from a diff or from the file."""
    return visible(text[:_LONGEST_QUOTED]).removesuffix("␍")


@dataclass(frozen=True)
class LineAnchor:
    path: str
    line: int = 0
    """Where it starts in the changed file, or where removed lines were. 0 is the whole file."""
    quote: tuple[str, ...] = ()
    """Its lines, each after its sign in the diff."""
    above: str | None = None
    below: str | None = None
    """The lines around it in the changed file, where the diff showed them."""
    old_line: int = 0
    """Where it starts in the file as it was. Removed lines are known by that."""

    @property
    def kept(self) -> list[str]:
        """Those of its lines that the changed file has."""
        return [line[1:] for line in self.quote if line[0] != "-"]

    def place(self, line: int | None = None) -> str:
        """What follows the file's name, such as `:3-5`."""
        first = line or (self.line if self.kept else self.old_line)
        more = len(self.kept or self.quote) - 1
        if not first:
            return ""
        return f":{first}-{first + more}" if more > 0 else f":{first}"

    def find(self, texts: Sequence[str], numbers: Sequence[int]) -> int | None:
        """The index at which its kept lines stand in `texts`, which have those line numbers.

        Of several places, the one with the same lines around it wins, and then the nearest.
        """
        if not (wanted := [text.strip() for text in self.kept]):
            return None
        found = [
            at
            for at, text in enumerate(texts)
            if text.strip() == wanted[0]
            and [other.strip() for other in texts[at : at + len(wanted)]] == wanted
        ]

        def neighbours(at: int) -> int:
            around = ((at - 1, self.above), (at + len(wanted), self.below))
            return sum(
                text is not None and 0 <= index < len(texts) and texts[index] == text
                for index, text in around
            )

        best = max(
            found, key=lambda at: (neighbours(at), -abs(numbers[at] - self.line)), default=None
        )
        if best is None:
            return None
        if neighbours(best) or numbers[best] == self.line:
            return best
        # If the lines that were around it are elsewhere, it was changed there, and this is a twin.
        has_left = any(neighbours(at) == 2 for at in range(len(texts)))
        is_telling = len(found) == 1 and sum(map(len, wanted)) >= _LEAST_TELLING
        return best if is_telling and not has_left else None


@dataclass(frozen=True)
class ReviewComment:
    id: int
    workspace: str
    anchor: LineAnchor
    text: str
    author: str = ""
    """The id of the session or run that made the change, if the diff was a turn's or a run's."""
    recipient: str = ""
    prompt: int = 0
    """The session and the queued prompt that it is on its way in."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "ReviewComment":
        """The inverse of `dataclasses.asdict`."""
        anchor = fields["anchor"] | {"quote": tuple(fields["anchor"]["quote"])}
        others = {name: value for name, value in fields.items() if name != "anchor"}
        return cls(anchor=LineAnchor(**anchor), **others)
