"""The part of a user's own agent command that is safe to run again."""

import re
from collections.abc import Callable, Sequence

from termdeck.agents.profile import Profile

_CONVERSATION = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]{3}_[0-9A-Za-z]{20,}")
_CHOOSES_HISTORY = ("--continue", "--last", "--resume", "--session", "-r", "-c")
_NAMES_HISTORY = ("--session", "-r")
_SWITCH = re.compile(r"--(no-|dangerously-|allow-dangerously-).*|--(auto|yolo|verbose|search)")


def lasting_command(
    profile: Profile,
    command: Sequence[str],
    first_prompt: str,
    is_path: Callable[[str], bool],
    *,
    keep_history: bool,
) -> list[str]:
    """`command` without its first prompt, and without its own choice of a conversation.

    The agent would carry the prompt out a second time. But dropping a flag could widen what it may
    do, so any word that may be a flag's value is kept.
    """
    program = [word for word in command[:1] if not word.startswith("-")]
    words = list(command[len(program) :])
    if "--" in words:
        del words[words.index("--") :]
    history = _takes_value(profile.start, profile.resume, profile.fork)
    prompting = (*_takes_value(profile.prompt), *profile.prompt_options)
    kept: list[str] = []
    awaits_value = False
    while words:
        word = words.pop(0)
        name, attached, value = word.partition("=")
        following = words[0] if words and not attached and words[0][:1] != "-" else None
        chooses = (
            name in history
            or (word in _CHOOSES_HISTORY and not _configures(word, following or "", is_path))
            or (word[:1] == "-" and _CONVERSATION.fullmatch(value or following or ""))
        )
        is_value = awaits_value and word[:1] != "-"
        if not is_value and (name in prompting or chooses):
            takes_value = history.get(name, name in (*prompting, *_NAMES_HISTORY))
            takes_next = following is not None and takes_value
            taken = [words.pop(0)] if takes_next or _CONVERSATION.match(following or "") else []
            kept += [word, *taken] if chooses and keep_history else []
            awaits_value = False
            continue
        if word[:1] == "-":
            kept.append(word)
            awaits_value = not attached and not _SWITCH.fullmatch(word)
        elif word.strip() != first_prompt.strip() and (
            is_value or is_path(word) or (_in_a_list(kept) and not re.search(r"^[^(]*\s", word))
        ):
            kept.append(word)
            awaits_value = False
    return program + kept


def without_folder(profile: Profile, command: Sequence[str]) -> list[str]:
    """`command` without the options that would take its agent back to the folder it has left."""
    options = profile.folder_options
    return [
        word
        for before, word in zip(["", *command], command, strict=False)
        if before not in options and word.partition("=")[0] not in options
    ]


def _configures(word: str, value: str, is_path: Callable[[str], bool]) -> bool:
    """To some agents, `-c` gives a setting or a file of settings."""
    return "=" in value or (word == "-c" and bool(value) and is_path(value))


def _takes_value(*templates: Sequence[str]) -> dict[str, bool]:
    """For each fixed word of a profile's templates: whether a value follows it."""
    return {
        word.partition("=")[0]: "{" in word + following
        for template in templates
        for word, following in zip(template, [*template[1:], ""], strict=False)
        if not word.startswith("{")
    }


def _in_a_list(kept: Sequence[str]) -> bool:
    """Whether the next word may be one more value of a flag such as `--disallowedTools`."""
    flag = next((word for word in reversed(kept) if word[:1] == "-"), "")
    return flag.endswith("s") and "=" not in flag and not _SWITCH.fullmatch(flag)
