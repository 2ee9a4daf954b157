"""Match one command or one file against a rule's pattern."""

import os
import re
import shlex
import unicodedata
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath

from termdeck.config.sections.policy import Rule
from termdeck.core.shell import Words

# An option, a parent folder, and the root: alone, or as an option's value.
_WAYS_OUT = tuple(map(re.compile, (r"^-", r"(?:^|[/=]|^-\w)\.\.(?=/|\Z)", r"(?:^|=|^-\w)/")))


def command_allows(pattern: str, words: Words) -> bool:
    return _command_matches(pattern, words, _word_keeps_within)


def command_refuses(pattern: str, words: Words) -> bool:
    """For `deny` and `ask`: a wildcard stands for anything, and the program may be anywhere."""
    spellings = (words, (os.path.basename(words[0]), *words[1:]))
    return any(_command_matches(pattern, one, _word_resembles) for one in spellings)


def folded(name: str) -> str:
    """A Mac's disk ignores letter case, and how an accent is encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def _word_resembles(pattern: str, word: str) -> bool:
    """Any word may be a file's name, except an option's own name: `-d` is not `-D`."""
    option = re.match(r"--[^=*?]*|-[^*?]?|", pattern)
    named = option[0] if option else ""
    alike = word.startswith(named) and _word_matches(folded(pattern), folded(word))
    return alike or _word_matches(pattern, word)


def _command_matches(pattern: str, words: Words, matches: Callable[[str, str], bool]) -> bool:
    wanted = shlex.split(pattern)
    if wanted[-1] == "*":
        wanted.pop()
        words = words[: len(wanted)]
    return len(words) == len(wanted) and all(map(matches, wanted, words))


def _word_matches(pattern: str, word: str) -> bool:
    return fnmatchcase(word, pattern.replace("[", "[[]"))


def _word_keeps_within(pattern: str, word: str) -> bool:
    """A wildcard inside a word never stands for a way out of a folder, or for an option."""
    spelled = all(len(way.findall(word)) <= len(way.findall(pattern)) for way in _WAYS_OUT)
    return spelled and _word_matches(pattern, word)


def path_matches(pattern: str, path: str, folder: str, refusing: bool = False) -> bool:
    """`path` is absolute. A pattern that ends in `/` takes everything below it.

    A rule that is `refusing` takes every spelling that a disk may treat as the same name.
    """
    pattern = os.path.expanduser(f"{pattern}**" if pattern.endswith("/") else pattern)
    parts = PurePosixPath(pattern).parts
    fixed = next((n for n, part in enumerate(parts) if {*part} & {*"*?"}), len(parts) - 1)
    root = os.path.join(folder, *parts[:fixed])
    # Links above the session's folder are how people name it; one inside may lead anywhere.
    roots = {os.path.normpath(root)}
    roots.add(
        os.path.realpath(root)
        if os.path.isabs(pattern)
        else os.path.normpath(os.path.join(os.path.realpath(folder), *parts[:fixed]))
    )
    rest = parts[fixed:]
    if refusing:
        path, roots, rest = folded(path), {*map(folded, roots)}, tuple(map(folded, rest))
    return any(
        is_inside(path, one) and _parts_match(rest, PurePosixPath(path).relative_to(one).parts)
        for one in roots
    )


def in_project(rule: Rule, folders: Iterable[str]) -> bool:
    """Whether one of these real folders is in a project that the rule is for."""
    spelled = str if rule.decision == "allow" else folded
    projects = [os.path.realpath(os.path.expanduser(project)) for project in rule.project]
    pairs = ((one, project) for one in folders for project in projects)
    return not projects or any(is_inside(spelled(one), spelled(top)) for one, top in pairs)


def is_inside(path: str, folder: str) -> bool:
    return PurePosixPath(path).is_relative_to(folder)


def _parts_match(pattern: Words, path: Words) -> bool:
    @cache
    def rest(p: int, n: int) -> bool:
        if p == len(pattern):
            return n == len(path)
        if pattern[p] == "**":
            return any(rest(p + 1, later) for later in range(n, len(path) + 1))
        name = pattern[p].replace("[", "[[]")
        return n < len(path) and fnmatchcase(path[n], name) and rest(p + 1, n + 1)

    return rest(0, 0)
