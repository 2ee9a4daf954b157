"""The spellings of `rm -rf`: whatever removes a folder with all that it holds."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from termdeck.ralph.guardrails.launchers import INTERPRETER, options_in, program_of
from termdeck.ralph.guardrails.shell_scan import UNKNOWN, ShellCommand

_IN_CODE = re.compile(
    r"\b(rmtree|rm_rf?|remove_tree)\b|\brm(dir)?(Sync)?\(.*recursive:\s*true", re.DOTALL
)
_BY_NAME = re.compile(r"-i?(name|path|wholename|regex)")


def removes_a_tree(command: ShellCommand, everything: Sequence[ShellCommand]) -> bool:
    program = program_of(command)
    if program == "rm":
        return _is_recursive(command, everything)
    if program == "find":
        return _deletes_all(command.words)
    if INTERPRETER.fullmatch(program):
        return bool(_IN_CODE.search("\n".join([*command.words[1:], *command.fed])))
    return program == "rimraf"


def _is_recursive(command: ShellCommand, everything: Sequence[ShellCommand]) -> bool:
    """Whether `rm` has `-r`. It needs no `-f`, since it asks nothing where it has no terminal."""
    words = list(takewhile(lambda word: word != "--", command.words))
    if any(UNKNOWN in word for word in words):
        # Its options may come from a variable or a pipe, so any that are spelled there count.
        givers = (one for one in everything if program_of(one) in ("echo", "printf", "set", "for"))
        words += [word for one in givers for word in " ".join(one.words).split()]
    return any(
        option in ("-r", "-R") or (len(option) > 2 and "--recursive".startswith(option))
        for option in options_in(word.replace(UNKNOWN, "") for word in words)
    )


def _deletes_all(words: Sequence[str]) -> bool:
    """Whether `find` deletes everything. A test counts only before the action, without `!`."""
    actions = (
        place
        for place, (word, following) in enumerate(pairwise([*words, ""]))
        if word == "-delete" or (word.startswith("-exec") and following.split("/")[-1] == "rm")
    )
    tests = words[: next(actions, 0)]
    picks = (
        word == "-empty" or (_BY_NAME.fullmatch(word) and following.strip("*./"))
        for before, word, following in zip(tests, tests[1:], [*tests[2:], ""], strict=False)
        if before not in ("!", "-not")
    )
    return bool(tests) and ("-prune" in tests or not any(picks))
