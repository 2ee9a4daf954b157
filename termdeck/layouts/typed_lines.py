"""Find the line that a shell's foreground job was typed as.

The system knows the job's programs, but not the line's variables and redirections. The screen has
the whole line, but any program can write there. So the screen's line counts only where the system
bears out each of its words.
"""

import asyncio
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from termdeck.core.secrets import masked, masked_words
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.rows import Row

_MOST_ROWS, _ROWS_A_TURN = 5000, 150
_ROWS_OF_A_PROMPT = 12
_PROMPT_END = re.compile(r"[$#%>❯➜»λ✗)\]] +")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?-([^}]*))?\}")
_REDIRECTIONS = ("<", ">", ">>", ">&", "&>", "&>>")


class TypedLine(NamedTuple):
    text: str
    is_whole: bool
    """Otherwise it has only the programs and their arguments."""


class _Program(NamedTuple):
    words: list[str]
    env: Mapping[str, str]
    files: set[str]
    """Those that it has open, by their real paths."""
    cwd: str


async def typed_line(terminal: Terminal, group: int) -> TypedLine:
    shown = await _latest_prompt(terminal)
    line = await asyncio.to_thread(_line_of, group, shown)
    return line if line.text.isprintable() else TypedLine("", True)


async def _latest_prompt(terminal: Terminal) -> str:
    """With the rows that follow, since a prompt may take several."""
    screen, rows = terminal.screen, list[Row]()
    top = terminal.top_line  # This comes first, since it draws the output that waits.
    main = [line.freeze() for line in (screen.covered if screen.alternate else screen.grid)]
    for number in range(top + len(main) - 1, max(terminal.first_line, top - _MOST_ROWS) - 1, -1):
        row = main[number - top] if number >= top else terminal.line(number)
        rows = [row, *rows[:_ROWS_OF_A_PROMPT]]
        # A program that switches bracketed paste on leaves a mark as well, with nothing after it.
        if row.prompt and any(one.text.strip() for one in rows[:2]):
            return "".join(one.text if one.wrapped else f"{one.text.rstrip()}\n" for one in rows)
        if number % _ROWS_A_TURN == 0:
            await asyncio.sleep(0)
    return ""


def _line_of(group: int, shown: str) -> TypedLine:
    programs = _programs_of(group)
    if any(map(_is_saving_a_layout, programs)):
        return TypedLine("", True)  # Or bringing the layout up would save over it.
    for line in _after_prompt(shown):
        with suppress(ValueError):
            words = _words_of(line)
            stages = [[*stage] for is_pipe, stage in groupby(words, "|".__eq__) if not is_pipe]
            # A secret that only its place among the words gives away cannot be masked in a line.
            can_mask = masked_words(words) == words or masked(line) != line
            if (
                programs
                and can_mask
                and all(_ran_as(*two) for two in zip(stages, programs, strict=True))
            ):
                return TypedLine(masked(line), True)
    return TypedLine(" | ".join(map(_plainly, programs)), not programs)


def _programs_of(group: int) -> list[_Program]:
    import psutil

    from termdeck.core.process_tree import ProcessTree

    programs = []
    with suppress(psutil.Error, OSError):
        shell = psutil.Process(group).parent()
        for child in ProcessTree().children(shell.pid) if shell else ():
            if os.getpgid(child.pid) == group and any(words := child.cmdline()):
                # A program that sets its own title, as npm does, leaves one word and empty ones.
                words = words if any(words[1:]) else "".join(words).split()
                files = {one.path for one in child.open_files()}
                programs.append(_Program(words, child.environ(), files, child.cwd()))
    return programs


def _is_saving_a_layout(program: _Program) -> bool:
    names = [os.path.basename(word) for word in program.words]
    return "termdeck" in names and ("layout", "save") in pairwise(names)


def _plainly(program: _Program) -> str:
    first, *rest = program.words
    on_path = os.path.dirname(first) in program.env.get("PATH", "").split(":")
    return shlex.join(masked_words([os.path.basename(first) if on_path else first, *rest]))


def _after_prompt(shown: str) -> Iterator[str]:
    """Nothing marks where a prompt ends, so each likely place is tried."""
    for line in shown.splitlines()[:3]:
        for end in _PROMPT_END.finditer(line):
            if re.search(r"\w=|[;&]", line[: end.start()]):
                return  # That was a part of the command.
            yield line[end.end() :]


def _words_of(line: str) -> list[str]:
    lexer = shlex.shlex(re.sub(r"(?<!\S)\d(?=[<>])", "", line), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


def _ran_as(typed: Sequence[str], program: _Program) -> bool:
    words, rest = list[str](), iter(typed)
    for word in rest:
        if word in _REDIRECTIONS:
            target = _expanded(next(rest, ""), program.env)
            is_open = os.path.realpath(os.path.join(program.cwd, target)) in program.files
            if not (is_open or target == os.devnull or (word == ">&" and target.isdecimal())):
                return False
        elif not words and (assigned := _ASSIGNMENT.fullmatch(word)):
            if program.env.get(assigned[1]) not in (
                assigned[2],
                _expanded(assigned[2], program.env),
            ):
                return False
        elif word != "--":  # npm leaves it out of its title.
            words.append(word)
    # A script's interpreter comes before the words that were typed.
    actual = [word for word in program.words if word != "--"][-len(words) :]
    if not words or len(actual) != len(words):
        return False
    return os.path.basename(words[0]) == os.path.basename(actual[0]) and all(
        real in (word, _expanded(word, program.env))
        for word, real in zip(words[1:], actual[1:], strict=True)
    )


def _expanded(word: str, env: Mapping[str, str]) -> str:
    word = re.sub("^~(?=/|$)", "$HOME", word)
    return _VARIABLE.sub(lambda one: env.get(one[1] or one[2]) or one[3] or "", word)
