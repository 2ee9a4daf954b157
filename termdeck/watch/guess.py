"""Guess the state of an agent that reports none, and whose input box no rule knows. It is pure.

A prompt is typed into an agent that is `idle`, so that takes the strongest evidence: the cursor
rests at a prompt, and nothing speaks of a menu or of work. What stays in doubt is `unknown`.
"""

from termdeck.agents.verdict import Verdict
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State


@dataclass(frozen=True, kw_only=True)
class Signs:
    state: State
    """The session's state so far."""
    in_turn: bool = False
    took_line: bool = False
    """It has reacted to a submitted line, whose turn has yet to begin."""
    at_prompt: bool = False
    drafting: bool = False
    """A line is being typed at its prompt."""
    asks: bool = False
    """The cursor waits behind a question."""
    left_prompt: bool = False
    """The turn began at a prompt, and the cursor is now at the start of an empty row."""
    knows_prompt: bool = False
    still: bool = False
    """Its screen has not changed for a while."""
    frozen: bool = False
    """Nor for so long that a sign of work must be a leftover, or a quotation."""
    announced: str = ""
    """The escape sequence by which it says that it is busy."""
    rang: bool = False
    """It has rung the bell or sent a notification, and drawn nothing new since."""
    notice: str = ""
    busy_process: bool = False


def guess(seen: Verdict, signs: Signs) -> Verdict:
    """`seen` is what the profile's rules make of the screen."""
    if seen.state not in (State.UNKNOWN, State.WORKING):
        return seen
    if signs.drafting and seen.state is State.UNKNOWN:
        return _from_screen(State.IDLE, "a line is being typed at its prompt")
    if seen.state is State.UNKNOWN and seen.source == "screen":
        in_turn = signs.in_turn or signs.took_line
        return _from_screen(State.BLOCKED, "a menu has come up in its turn") if in_turn else seen
    if seen.state is State.WORKING or signs.announced:
        if signs.at_prompt and signs.frozen:
            return _from_screen(State.UNKNOWN, "it shows both a prompt and an old sign of work")
        if seen.state is State.WORKING:
            return seen
        if not (signs.asks and signs.still):
            return _from_screen(State.WORKING, f"it has sent {signs.announced}")
    if signs.took_line:
        return _from_screen(State.WORKING, "it has taken a line")
    if signs.at_prompt and (signs.still or signs.rang or signs.state is State.IDLE):
        return _from_screen(State.IDLE, "its cursor rests at a prompt, with no sign of work")
    return _during_turn(seen, signs) if signs.in_turn else seen


def _during_turn(seen: Verdict, signs: Signs) -> Verdict:
    if not signs.still and signs.state is not State.BLOCKED:
        return _from_screen(State.WORKING, "it has taken a line, and its screen goes on changing")
    if signs.knows_prompt and (signs.asks or signs.rang) and not signs.at_prompt:
        reason = "its cursor waits behind a question" if signs.asks else "it has called for you"
        return Verdict(State.BLOCKED, "screen", reason, signs.notice)
    if signs.busy_process:
        return Verdict(State.WORKING, "process", "it computes, or runs a command")
    if signs.left_prompt or not signs.still:
        return _from_screen(State.WORKING, "it has taken a line, and its prompt has not come back")
    return seen


def _from_screen(state: State, reason: str) -> Verdict:
    return Verdict(state, "screen", reason)
