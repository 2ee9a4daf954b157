"""What a layout holds. A tab's panes are a flat list, in which each splits an earlier one."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import tomlkit

from termdeck.config.schema import required, setting
from termdeck.core.dataclass import dataclass
from termdeck.deck import tiling
from termdeck.deck.tiling import Arrangement, Node, Side, Split

_EVEN = 50
_DOUBT = "# Check `type`: the line may have had variables or redirections, which are not here.\n"
_ENDS = ("done", "fi", "esac")
_LITERAL = re.compile(r"""'[^']*'|"[^"$`\\]*\"""")
_NEEDS_SHELL = re.compile(r"""[|&;<>()$`\\"'*?\[#~{!\n]|^\s*(\w+=|(cd|exec|\.) )""")


def _typable(line: str) -> None:
    if not line.isprintable():
        raise ValueError("it must be one line; join commands with &&")


@dataclass(frozen=True)
class LayoutPane:
    name: str = setting("", "The session's name.")
    cwd: str = setting("", "Its folder, from the layout's root.")
    agent: str = setting("", "The agent to start.")
    model: str = setting("", "The agent's model.")
    permission: str = setting("", "What the agent may do unasked.")
    prompt: str = setting("", "The agent's first prompt.")
    run: str = setting("", "The pane's program, as a shell line.")
    type: str = setting("", "A line to type at its shell's prompt.", check=_typable)
    enter: bool = setting(True, "Whether that line is entered, or left for the user to check.")
    docker: str = setting("", "The image of a container to run it in.")
    split: Side | None = setting(None, "The side of an earlier pane that it takes.")
    of: Any = setting(None, "That pane's name or number; the one before by default.")
    size: int = setting(_EVEN, "The percentage of that pane's room.", least=1, most=99)
    focus: bool = setting(False, "It gets the keyboard.")


@dataclass(frozen=True)
class LayoutTab:
    name: str = setting("", "The tab's name.")
    arrange: Arrangement | None = setting(None, "Gives its panes equal room.")
    panes: tuple[LayoutPane, ...] = setting((LayoutPane(),), "Its panes.")


@dataclass(frozen=True)
class SavedLayout:
    tabs: tuple[LayoutTab, ...] = required("Its tabs.")
    root: str = setting("", "The folder that the panes' folders start from.")


class Cut(NamedTuple):
    """`pane` takes `size` percent of the room of the pane `of`."""

    pane: str
    of: str
    side: Side
    size: int


def cuts_of(node: Node) -> Iterator[Cut]:
    """The splits that make this tree from its first pane, in order."""
    if isinstance(node, Split):
        size = min(max(1, round(100 * (1 - node.ratio))), 99)
        yield Cut(tiling.panes(node.second)[0], tiling.panes(node.first)[0], node.side, size)
        yield from cuts_of(node.first)
        yield from cuts_of(node.second)


def tree_of(first: str, cuts: Sequence[Cut]) -> Node:
    root: Node = first
    for pane, of, side, size in cuts:
        root = tiling.substitute(root, {of: Split(side, of, pane, 1 - size / 100)})
    return root


def command_of(line: str) -> list[str]:
    """Plain words are run as they are, so that an agent among them is recognised."""
    return ["sh", "-c", line] if needs_shell(line) else shlex.split(line)


def program_of(line: str) -> str:
    """The program that a shell line is for, which comes after whatever prepares for it."""
    last = re.split("&&|;", _LITERAL.sub("", line).strip("; "))[-1]
    words = (word for word in last.split() if "=" not in word and word not in ("exec", "env"))
    program = os.path.basename(next(words, ""))
    return program if re.fullmatch(r"[\w.+-]{1,30}", program) and program not in _ENDS else ""


def needs_shell(line: str) -> bool:
    return bool(_NEEDS_SHELL.search(_LITERAL.sub("", line)))


def line_of_command(command: Sequence[str]) -> str:
    is_line = len(command) == 3 and list(command) == command_of(command[2])
    if is_line:
        return command[2]
    line = shlex.join(command)
    # A program with a name such as `a=b` or `cd` must not be taken for the shell's own words.
    return re.sub(r"^[^\s']+", r"'\g<0>'", line) if needs_shell(line) else line


def as_toml(saved: SavedLayout) -> str:
    """Whatever has its default is left out."""

    def given(one: LayoutPane | LayoutTab) -> dict[str, object]:
        usual = asdict(type(one)())
        return {key: value for key, value in asdict(one).items() if value != usual[key]}

    blocks = [tomlkit.dumps({"root": saved.root})] if saved.root else []
    for tab in saved.tabs:
        own = {key: value for key, value in given(tab).items() if key != "panes"}
        blocks.append(f"[[tabs]]\n{tomlkit.dumps(own)}")
        for pane in tab.panes:
            remark = "" if pane.enter else _DOUBT
            blocks.append(f"[[tabs.panes]]\n{remark}{tomlkit.dumps(given(pane))}")
    return "\n".join(blocks)
