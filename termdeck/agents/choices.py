"""What the user has chosen inside a running agent, so that its next process starts with the same.

A resume repeats the first launch's flags, which would undo a change of model or widen a mode that
a key has narrowed. An agent that has such keys says how they stand in `NAME/choices.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from termdeck.agents.folders import agent_module
from termdeck.agents.launch import Launch
from termdeck.agents.logs.base import Env, Log
from termdeck.agents.logs.fields import Json, parse_object
from termdeck.agents.logs.formats import log_format
from termdeck.agents.logs.jsonl import opened
from termdeck.agents.profile import PermissionMode, Profile
from termdeck.agents.view import ScreenView

MODE_HIDDEN = "its permission mode is not on the screen; make its pane larger"
_MODEL_OPTIONS = ("--model=", "-m=")


@dataclass(frozen=True)
class IdleAgent:
    launch: Launch
    """How it would be resumed if nothing had changed."""
    screen: ScreenView
    log: Log | None
    started_at: float

    def last_rows(self, count: int) -> str:
        return self.screen.text[self.screen.start_of_last(count) :]

    def records(self, *words: str) -> Iterator[Json]:
        """The lines of its JSON log that hold one of these words, oldest first."""
        wanted = [word.encode() for word in words]
        for path in (*self.log.earlier, self.log.path) if self.log else ():
            with opened(path) as file:
                lines = (line for line in file if any(word in line for word in wanted))
                yield from (parse_object(line.decode(errors="replace")) for line in lines)


@dataclass(frozen=True)
class Choices:
    permission: str | None = None
    """None leaves the mode as it was launched."""
    model: str | None = None
    """The same. Empty leaves it to the agent, which finds it in the conversation."""
    dropped: Sequence[str] = ()
    """Options to take out of the user's own command. One that ends in `=` has a value."""
    arguments: Sequence[str] = ()
    obstacle: str = ""
    """Why a new process could not go on as this one is."""

    def applied_to(self, launch: Launch) -> Launch:
        dropped = [*self.dropped, *(() if self.model is None else _MODEL_OPTIONS)]
        return replace(
            launch,
            command=[*_without(launch.command, dropped), *self.arguments],
            permission=self.permission or launch.permission,
            model=launch.model if self.model is None else self.model or None,
        )


def current_choices(
    profile: Profile, launch: Launch, screen: ScreenView, log_home: Env, started_at: float
) -> Choices:
    """It blocks."""
    if (module := agent_module(profile.choices, "choices")) is None:
        return Choices()
    read: Callable[[IdleAgent], Choices] = module.choices_of
    log = None
    if launch.resume and profile.log_format:
        log = log_format(profile.log_format).locate(launch.resume, log_home)
    try:
        chosen = read(IdleAgent(launch, screen, log, started_at))
    except OSError as error:
        return Choices(obstacle=f"its log cannot be read: {error.strerror}")
    if _is_overruled(profile, chosen):
        return Choices(obstacle=f"`agents.{profile.name}.arguments` would undo its present mode")
    return chosen


def _is_overruled(profile: Profile, chosen: Choices) -> bool:
    """The config's arguments go into every launch, so a mode that they choose has to agree."""
    mode = profile.permissions.get(chosen.permission or "", PermissionMode())
    kept = _without(profile.arguments, chosen.dropped)
    fixed = {part for word in profile.arguments if word not in kept for part in word.split("=")}
    return chosen.permission != "full" and not fixed <= {*mode.arguments, *chosen.arguments}


def _without(command: Sequence[str], options: Sequence[str]) -> list[str]:
    kept, words = [], iter(command)
    for word in words:
        name, attached, _ = word.partition("=")
        if f"{name}=" in options and not attached:
            next(words, None)
        elif f"{name}=" not in options and name not in options:
            kept.append(word)
    return kept
