"""Which permission mode gives the next agent no more than the first one had."""

import re
from collections.abc import Iterable, Sequence

from termdeck.agents.folders import built_in_tables
from termdeck.agents.profile import PermissionMode, Profile
from termdeck.agents.rerun_command import lasting_command
from termdeck.core.permissions import MODES
from termdeck.core.session import SessionRecord


def mode_held(profile: Profile, record: SessionRecord, last_rows: str = "") -> str:
    """The widest mode that is sure to be no wider than what the agent had.

    Its own settings, and arguments that termdeck does not know, may forbid anything. Then it is
    `ask`, in which nothing happens without the user's word.
    """
    known = {name: profile.permissions[name] for name in MODES if name in profile.permissions}
    words = _own_arguments(profile, record)
    signs = [record.permission] if record.permission in MODES else []
    # One mode's arguments may hold another's, so the longest are looked for first.
    for name, mode in sorted(known.items(), key=lambda pair: -len(pair[1].arguments)):
        if (rest := _without(words, mode.arguments)) != words:
            signs, words = [*signs, name], rest
    chosen = known.get(record.permission or "", PermissionMode()).env
    variables = {name for mode in known.values() for name in mode.env} - chosen.keys()
    words += [record.env[name] for name in variables & record.env.keys()]
    if words or not signs:
        signs.append("ask")
    if "read-only" in known:
        others = (mode for name, mode in known.items() if name != "read-only")
        own_terms = _terms(known["read-only"]).difference(*map(_terms, others))
        signs += ["read-only"] if own_terms & _terms_in(words) else []
    signs += [name for name, mode in known.items() if mode.shown and mode.shown.search(last_rows)]
    return min(filter(None, signs), key=MODES.index)


def mode_within(profile: Profile, held: str, holder: Profile) -> str | None:
    """The widest of its modes that is within `held`, and in which the work can still be done."""
    usable = MODES[:1] if held == "read-only" else MODES[1 : MODES.index(held) + 1]
    had = holder.permissions.get(held, PermissionMode())
    may_run, may_edit = held == "full" or had.runs_commands, held != "ask" or had.edits_files
    fitting = {
        name
        for name, one in profile.permissions.items()
        if (may_run or not one.runs_commands) and (may_edit or not one.edits_files)
    }
    return next((name for name in reversed(usable) if name in fitting), None)


def _own_arguments(profile: Profile, record: SessionRecord) -> list[str]:
    """From its command line and the config, less those that cannot bear on what it may do."""
    command = lasting_command(profile, record.command, "", lambda _: False, keep_history=False)
    given = command[1:] if command and not command[0].startswith("-") else command
    words = _split([*profile.arguments, *given])
    usual = [*profile.model[:-1], "--model"]
    alike = (one for one in built_in_tables().values() if one.get("title") == profile.title)
    own = _split(word for table in alike for word in table.get("arguments", ()))
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word not in own and word not in usual and before not in usual
    ]


def _split(words: Iterable[str]) -> list[str]:
    """`--mode=plan` is the same as `--mode plan`."""
    return [part for word in words for part in (word.split("=", 1) if word[:2] == "--" else [word])]


def _without(words: list[str], run: Sequence[str]) -> list[str]:
    wanted = _split(run)
    for start in range(len(words)):
        if wanted and words[start : start + len(wanted)] == wanted:
            return words[:start] + words[start + len(wanted) :]
    return words


def _terms(mode: PermissionMode) -> set[str]:
    return _terms_in([*mode.arguments, *mode.env.values()])


def _terms_in(words: Iterable[str]) -> set[str]:
    return {term for word in words for term in re.findall(r"[\w-]+", word)}
