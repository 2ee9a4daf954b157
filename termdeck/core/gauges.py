"""What an agent tells of the room that it has left: in its context, and in its account's plan."""

from collections.abc import Iterable

from termdeck.core.dataclass import dataclass
from termdeck.core.spending import Bill

_UNITS = (("d", 1440), ("h", 60), ("m", 1))
_UNDATED_SECONDS = 3600
"""How long a window is believed when the agent does not say when it resets."""


@dataclass(frozen=True, slots=True)
class ContextUse:
    """How full the main thread's context is."""

    tokens: int = 0
    """0 when unknown, as it is between a compaction and the next response."""
    size: int = 0
    """How many it can hold. 0 when unknown."""
    estimated: bool = False
    """The size is from a table of models, and not from the agent."""

    @property
    def percent(self) -> int | None:
        return min(100, round(100 * self.tokens / self.size)) if self.tokens and self.size else None

    @property
    def text(self) -> str:
        """Such as `42%`, `~42%` for an estimate, or `84k` tokens of an unknown size. Or ""."""
        if self.percent is not None:
            return f"{'~' if self.estimated else ''}{self.percent}%"
        return f"{max(1, round(self.tokens / 1000))}k" if self.tokens else ""

    def as_json(self) -> dict[str, object] | None:
        known = {"tokens": self.tokens, "size": self.size or None, "percent": self.percent}
        return {**known, "estimated": self.estimated} if self.tokens else None


@dataclass(frozen=True, slots=True)
class UsageWindow:
    """One of an account's allowances, such as that for five hours."""

    name: str
    """Short, and unique in its account. See `window_name`."""
    used_percent: float
    resets_at: float
    """0 when the agent does not say."""
    told_at: float
    """When the agent learned this."""

    @property
    def holds_until(self) -> float:
        return self.resets_at or self.told_at + _UNDATED_SECONDS


@dataclass(frozen=True, slots=True)
class LiveReading:
    """What an agent tells of a conversation through its channel, beyond its log."""

    bill: Bill | None = None
    """How much its running total has grown since it opened the conversation."""
    context: ContextUse = ContextUse()
    windows: tuple[UsageWindow, ...] = ()


def window_name(minutes: int) -> str:
    """Such as `5h` or `7d`."""
    return next(f"{minutes // size}{unit}" for unit, size in _UNITS if minutes % size == 0)


def latest_windows(windows: Iterable[UsageWindow]) -> tuple[UsageWindow, ...]:
    """Of each name, the one that was told last."""
    by_name = {one.name: one for one in sorted(windows, key=lambda one: one.told_at)}
    return tuple(by_name[name] for name in sorted(by_name))
