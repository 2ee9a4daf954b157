"""The user's own commands and hooks, as the config describes them."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from termdeck.config.keymap import OwnAction
from termdeck.config.schema import required, setting
from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line

CommandPlace = Literal["popup", "split", "tab", "background"]
HookEvent = Literal[
    "approval",
    "question",
    "finished",
    "interrupted",
    "failed",
    "stalled",
    "limited",
    "completed",
    "plan-ready",
    "review-done",
    "signal",
    "resolved",
    "started",
    "asleep",
    "woken",
    "state",
    "exit",
    "closed",
    "run",
    "attached",
    "detached",
]

LINE_LIMIT = 64 << 10
"""In bytes. Linux passes a program no word or variable of twice that."""
_NAME_LIMIT = 40


def check_line(line: str) -> None:
    if not line.strip():
        raise ValueError("it is empty; give a shell line")
    if len(line.encode(errors="replace")) > LINE_LIMIT:
        raise ValueError(f"a line is limited to {LINE_LIMIT >> 10} KB; put it in a script")


def check_names(tables: Mapping[str, object]) -> None:
    for name in tables:
        if not name or name != one_line(name, _NAME_LIMIT):
            raise ValueError(
                f"`{one_line(name, _NAME_LIMIT)}` cannot be a name; "
                f"use 1 to {_NAME_LIMIT} printable characters"
            )


def _check_size(size: object) -> None:
    if not re.fullmatch(r"[1-9][0-9]{0,3}|([1-9][0-9]?|100)%", str(size)):
        raise ValueError('give a number of cells, or a share of the screen such as "80%"')


def _check_events(events: tuple[str, ...]) -> None:
    if not events:
        raise ValueError("it is empty; name an event, such as `approval`")


@dataclass(frozen=True)
class OwnCommand:
    """A shell command that you run with a key or from the palette. It runs in the focused pane's
    folder."""

    run: str = required(
        "The command, for `/bin/sh`. Variables such as `TERMDECK_SESSION_ID` describe "
        "the focused session.",
        check=check_line,
    )
    in_: CommandPlace = setting("popup", "Where the command runs.")
    key: tuple[str, ...] = setting((), "The key that runs it, after the prefix.")
    direct: tuple[str, ...] = setting((), "A key that runs it with no prefix.")
    help: str = setting("", "Its description in the palette and in the list of keys.")
    side: Literal["right", "down"] = setting("right", "The side on which its split opens.")
    width: Any = setting(
        None, "A popup's width, in columns or as a share such as `80%`.", check=_check_size
    )
    height: Any = setting(
        None, "A popup's height, in lines or as a share such as `80%`.", check=_check_size
    )
    keep_open: bool = setting(False, "Keep its output on the screen even if it succeeds.")


@dataclass(frozen=True)
class EventHook:
    """A shell command that runs when something happens."""

    on: tuple[HookEvent, ...] = required("The events to run it for.", check=_check_events)
    run: str = required(
        "The command, for `/bin/sh`. It gets the event as JSON on its standard input.",
        check=check_line,
    )
    timeout: float = setting(
        10.0,
        "Seconds after which the command is ended, with the processes that it started.",
        least=0.1,
        most=86_400,
    )


def action_of(name: str) -> str:
    """What the keymap calls the command `name`."""
    return f"command-{name}"


def own_actions(commands: Mapping[str, OwnCommand]) -> list[OwnAction]:
    return [
        OwnAction(
            action_of(name),
            one_line(one.help) or f"Run {name}",
            name,
            one.key,
            one.direct,
            f"commands.{name}",
        )
        for name, one in commands.items()
    ]
