"""From a profile and the user's choices to a command line."""

import re
import uuid
from collections.abc import Mapping, Sequence

from termdeck.agents.channel import channel_of
from termdeck.agents.folders import agent_module
from termdeck.agents.profile import PermissionMode, Profile, Words
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.core.paths import Paths


@dataclass(frozen=True)
class Launch:
    command: Sequence[str] = ()
    """The user's own command, or only further arguments when it begins with a dash."""
    model: str | None = None
    permission: str | None = None
    prompt: str | None = None
    resume: str | None = None
    fork: str | None = None


@dataclass(frozen=True)
class Invocation:
    command: list[str]
    env: Mapping[str, str]
    conversation: str | None
    """Its id, when that is known before the agent starts."""


def invocation(profile: Profile, launch: Launch, shell: str) -> Invocation:
    """Raises UsageError for a choice that this agent does not have."""
    own = list(launch.command)
    program = profile.command if profile.program else [shell]
    if own and own[0] == profile.program:
        del own[0]
    elif own and not own[0].startswith("-"):
        program = [own.pop(0)]
    mode = _mode(profile, launch.permission)
    history = profile.start
    if launch.fork:
        history = _supported(profile, profile.fork, "fork a conversation")
    elif launch.resume:
        history = _supported(profile, profile.resume, "resume a conversation")
    values = {
        "new": str(uuid.uuid4()),
        "conversation": launch.fork or launch.resume or "",
        "data": str(Paths().data),
        "model": launch.model or "",
        "prompt": _as_argument(profile, launch.prompt or ""),
    }
    before = [*history, *profile.arguments, *mode.arguments]
    if launch.model:
        before += _supported(profile, profile.model, "take a model")
    after = profile.prompt if profile.takes_as_argument(launch.prompt) else ()
    if launch.prompt and not profile.program:  # An agent with no argument for one has it typed.
        after = _supported(profile, after, "take a first prompt")
    chosen = values["new"] if any("{new}" in word for word in history) else None
    options = {word.partition("=")[0] for word in (*profile.arguments, *own)}
    if (launch.resume or launch.fork) and profile.folder_options:
        before += [] if options & {*profile.folder_options} else [profile.folder_options[0], "."]
    channel = channel_of(profile)
    opening, secrets = channel.launch(options) if channel else ([], {})
    command = [*program, *_filled(before, values), *opening, *own, *_filled(after, values)]
    return Invocation(command, {**mode.env, **secrets}, chosen or launch.resume)


def eased(
    planned: Invocation, profile: Profile, mode: str | None, cwd: str, env: Mapping[str, str]
) -> Invocation:
    """Let the agent's `modes.py` drop a restriction that its hook can enforce. It blocks.

    This is only for a session on this machine, since the hook must be able to run.
    """
    module = agent_module(_mode(profile, mode).eased_by, "modes")
    return module.eased(planned, mode, cwd, env) if module else planned


def _as_argument(profile: Profile, prompt: str) -> str:
    """A program may take an argument that begins with `@` for the name of a file."""
    return profile.commands.escape + prompt if prompt.startswith("@") else prompt


def names_data_folder(words: Words) -> bool:
    return any("{data}" in word for word in words)


def _mode(profile: Profile, name: str | None) -> PermissionMode:
    if name is None or name in profile.permissions or name == "default":
        return profile.permissions.get(name or "default", PermissionMode())
    modes = ", ".join(dict.fromkeys(["default", *profile.permissions]))
    raise UsageError(f"{profile.name} has no `{name}` permission mode; it has: {modes}")


def _supported(profile: Profile, words: Words, ability: str) -> Words:
    if not words:
        raise UsageError(f"{profile.name} cannot {ability}; choose another agent with --agent")
    return words


def _filled(words: Sequence[str], values: Mapping[str, str]) -> list[str]:
    # One pass, so that braces in the user's own text stay as they are.
    return [re.sub(r"\{(\w+)\}", lambda m: values.get(m[1], m[0]), word) for word in words]
