"""What the user has chosen inside a running agent, so that its next process starts with the same.

A resume repeats the first launch's flags, which would undo a change of model or widen a mode that
a key has narrowed. An agent that has such keys says how they stand in `NAME/choices.py`.
Where it is not sure that the next process gets no wider a mode, there is an obstacle.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import field, replace

from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import agent_module, built_in_tables
from termdeck.agents.launch import Launch
from termdeck.agents.logs.base import Env, Log
from termdeck.agents.logs.fields import Json, parse_object
from termdeck.agents.logs.formats import log_format
from termdeck.agents.logs.jsonl import opened
from termdeck.agents.profile import PermissionMode, Profile
from termdeck.agents.view import ScreenView
from termdeck.core.dataclass import dataclass

MODE_HIDDEN = "its permission mode is not on the screen; make its pane larger"
_MODEL_OPTIONS = ("--model=", "-m=")


@dataclass(frozen=True)
class Running:
    """An agent's process, with each wrapper and launcher around it."""

    commands: Sequence[Sequence[str]] = ()
    variables: Collection[tuple[str, str]] = ()
    """The environment variables of all these processes."""
    session_env: Env = field(default_factory=dict)


@dataclass(frozen=True)
class IdleAgent:
    launch: Launch
    """How it would be resumed if nothing had changed."""
    screen: ScreenView
    log: Log | None
    started_at: float
    modes: Mapping[str, PermissionMode]
    """The agent's built-in modes, without the config's changes."""
    running: Running

    def mode_in(self, text: str) -> str | None:
        shown = (name for name, one in self.modes.items() if one.shown and one.shown.search(text))
        return next(shown, None)

    def last_rows(self, count: int) -> str:
        return self.screen.text[self.screen.start_of_last(count) :]

    def records(self, *words: str) -> Iterator[Json]:
        """The lines of its JSON log that hold one of these words, oldest first."""
        wanted = [word.encode() for word in words]
        for path in (*self.log.earlier, self.log.path) if self.log else ():
            with opened(path) as file:
                lines = (line for line in file if any(word in line for word in wanted))
                yield from (parse_object(line) for line in lines)


@dataclass(frozen=True)
class Choices:
    permission: str | None = None
    """None leaves the mode as it was launched."""
    model: str | None = None
    """None leaves the model as it was launched. With "", the agent finds it in the conversation."""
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
    profile: Profile,
    launch: Launch,
    screen: ScreenView,
    log_home: Env,
    started_at: float,
    running: Running,
) -> Choices:
    """What the user has chosen inside the agent, or why that cannot be kept. It blocks."""
    if (module := agent_module(profile.choices, "choices")) is None:
        return Choices()
    read: Callable[[IdleAgent], Choices] = module.choices_of
    log, modes = None, Profiles(built_in_tables())[profile.choices].permissions
    if launch.resume and profile.log_format:
        log = log_format(profile.log_format).locate(launch.resume, log_home)
    try:
        chosen = read(agent := IdleAgent(launch, screen, log, started_at, modes, running))
    except OSError as error:
        return Choices(obstacle=f"its log cannot be read: {error.strerror}")
    if cause := _overruled_by(profile, agent, chosen):
        return Choices(obstacle=f"{cause} would undo its present mode")
    return chosen


def _overruled_by(profile: Profile, agent: IdleAgent, chosen: Choices) -> str:
    """What the config and a wrapper add goes into every launch, so it has to agree."""
    name = chosen.permission or agent.launch.permission or ""
    mode = profile.permissions.get(name, PermissionMode())
    if chosen.obstacle or chosen.permission == "full":
        return ""
    usual = agent.modes.get(name, PermissionMode())
    is_redefined = (mode.arguments, mode.env) != (usual.arguments, usual.env)
    is_new = name != (agent.launch.permission or "default")
    wanted = _options([*usual.arguments, *chosen.arguments], chosen.dropped)
    if (is_redefined and is_new) or _options(mode.arguments, chosen.dropped).keys() - wanted:
        return f"`agents.{profile.name}.permissions.{name}`"
    if _options(profile.arguments, chosen.dropped).keys() - wanted:
        return f"`agents.{profile.name}.arguments`"
    launched = profile.permissions.get(agent.launch.permission or "", PermissionMode())
    given = _options(
        [*profile.arguments, *launched.arguments, *agent.launch.command], chosen.dropped
    )
    for command in agent.running.commands:
        if added := (_options(command, chosen.dropped) - given).keys() - wanted:
            return f"`{min(added)}`, which its wrapper adds,"
    given_env = {**agent.running.session_env, **launched.env}
    for variable, value in agent.running.variables:
        if variable in mode.env and value not in (mode.env[variable], given_env.get(variable)):
            return f"`{variable}`, which its wrapper sets,"
    return ""


def _options(command: Sequence[str], options: Sequence[str]) -> Counter[str]:
    """Each use of one of these options, with its value after a space."""
    return Counter(
        " ".join(words).replace("=", " ", 1) for words, found in _parts(command, options) if found
    )


def _without(command: Sequence[str], options: Sequence[str]) -> list[str]:
    return [word for words, found in _parts(command, options) if not found for word in words]


def _parts(command: Sequence[str], options: Sequence[str]) -> Iterator[tuple[list[str], bool]]:
    """The command in pieces, and whether each is one of the options."""
    words = iter(command)
    for word in words:
        name, attached, _ = word.partition("=")
        if f"{name}=" in options and not attached:
            yield [word, next(words, "")], True
        else:
            yield [word], f"{name}=" in options or name in options
