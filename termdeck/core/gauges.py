"""What an agent tells of the room that it has left: in its context, and in its account's plan."""

from collections.abc import Iterable
from dataclasses import dataclass

_UNITS = (("d", 1440), ("h", 60), ("m", 1))


@dataclass(frozen=True, slots=True)
class ContextUse:
    """How full the main thread's context is."""

    tokens: int = 0
    """0 when unknown, as it is between a compaction and the next response."""
    size: int = 0
    """How many it can hold. 0 when unknown."""

    @property
    def percent(self) -> int | None:
        return min(100, round(100 * self.tokens / self.size)) if self.tokens and self.size else None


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


def window_name(minutes: int) -> str:
    """Such as `5h` or `7d`."""
    return next(f"{minutes // size}{unit}" for unit, size in _UNITS if minutes % size == 0)


def latest_windows(windows: Iterable[UsageWindow]) -> tuple[UsageWindow, ...]:
    """Of each name, the one that was told last."""
    by_name = {one.name: one for one in sorted(windows, key=lambda one: one.told_at)}
    return tuple(sorted(by_name.values(), key=lambda one: (one.resets_at, one.name)))
