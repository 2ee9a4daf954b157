"""From a layout to the sessions that it asks for. Every mistake is told at once, with its line."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from termdeck.agents.catalogue import Profiles, profile_running
from termdeck.agents.find_program import locate
from termdeck.agents.launch import Launch, invocation
from termdeck.agents.profile import SHELL, Profile
from termdeck.config.files import naming, with_line
from termdeck.config.schema import ConfigError, ConfigProblems, refusal, unknown
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import MASK
from termdeck.core.text import name_advice, one_line
from termdeck.deck import tiling
from termdeck.deck.sessions import NAME_LIMIT
from termdeck.deck.tabs import PANES_PER_TAB
from termdeck.deck.tiling import Node
from termdeck.layouts.file import Cut, LayoutPane, LayoutTab, command_of, needs_shell, tree_of
from termdeck.layouts.finding import LayoutFile


@dataclass(frozen=True)
class PlannedPane:
    key: str
    """The same each time that this pane of this layout is brought up in this folder."""
    where: str
    """Its place in the file, such as `tabs[1].panes[2]`."""
    given: LayoutPane
    cwd: str
    profile: Profile
    launch: Launch


@dataclass(frozen=True)
class PlannedTab:
    name: str
    tree: Node
    """Of its panes' keys."""
    panes: Sequence[PlannedPane]


def plan(file: LayoutFile, profiles: Profiles, root: Path) -> list[PlannedTab]:
    """It blocks."""
    tabs, seen = [], Counter[str]()
    with _reported(file) as problems:
        if not file.layout.tabs:
            raise ConfigError("it has no tab; add [[tabs]]")
        for number, tab in enumerate(file.layout.tabs, 1):
            panes = []
            for place, pane in enumerate(tab.panes, 1):
                where = f"tabs[{number}].panes[{place}]"
                cwd = os.path.normpath(root / os.path.expanduser(pane.cwd))
                what = pane.name or [pane.agent, pane.run, pane.type]
                named = json.dumps([file.name, os.path.realpath(cwd), what])
                key = hashlib.sha256(named.encode()).hexdigest()  # It is stored, unlike a secret.
                seen[key] += 1
                with problems.at(where):
                    profile, launch = _program(pane, profiles, where)
                    panes.append(
                        PlannedPane(f"{key}{seen[key]}", where, pane, cwd, profile, launch)
                    )
            with problems.at(f"tabs[{number}]"):
                tree = _tree(tab, f"tabs[{number}]")
                keys = {str(place): one.key for place, one in enumerate(panes, 1)}
                name = one_line(tab.name, NAME_LIMIT)
                tabs.append(PlannedTab(name, tiling.substitute(tree, keys), panes))
    return tabs


def without_finished(tabs: list[PlannedTab], worktrees: Path) -> list[PlannedTab]:
    """Leave out the panes of worktrees that are gone, since their work is done. It blocks."""

    def is_finished(pane: PlannedPane) -> bool:
        folder = Path(os.path.realpath(pane.cwd))
        return folder.is_relative_to(worktrees.resolve()) and not folder.exists()

    left = []
    for tab in tabs:
        panes = [pane for pane in tab.panes if not is_finished(pane)]
        if tree := tiling.only(tab.tree, {pane.key for pane in panes}):
            left.append(PlannedTab(tab.name, tree, panes))
    return left or tabs


def check_startable(file: LayoutFile, panes: Sequence[PlannedPane], env: Mapping[str, str]) -> None:
    """Whether these panes' folders and programs are there. It blocks."""
    with _reported(file) as problems:
        for pane in panes:
            given = pane.given
            for key, line in (("run", given.run), ("type", given.type)):
                with _at(problems, f"{pane.where}.{key}"):
                    if MASK in line:
                        raise TermdeckError(
                            f"a secret was left out here; put a variable such as $TOKEN for {MASK}"
                        )
            exists = os.path.isdir(pane.cwd)
            key = "root" if not exists and not given.cwd and file.layout.root else pane.where
            if key != "root":
                key += ".cwd" if not exists else ".run" if given.run else ".agent"
            with _at(problems, key):
                program = invocation(pane.profile, pane.launch, "sh").command[0]
                locate("sh" if given.docker else program, pane.profile, pane.cwd, env)


@contextmanager
def _reported(file: LayoutFile) -> Iterator[ConfigProblems]:
    problems = ConfigProblems()
    with naming(file.path):
        yield problems
        if problems.found:
            raise refusal([*dict.fromkeys(with_line(file.text, one) for one in problems.found)])


@contextmanager
def _at(problems: ConfigProblems, key: str) -> Iterator[None]:
    with problems.at(key):
        try:
            yield
        except TermdeckError as error:
            raise ConfigError(str(error)) from error


def _program(pane: LayoutPane, profiles: Profiles, where: str) -> tuple[Profile, Launch]:
    problems, command = ConfigProblems(), command_of(pane.run)
    implied = profile_running(profiles, command[0]) if command else None
    agent = pane.agent.strip().lower() or (implied.name if implied else SHELL)
    with problems.at(f"{where}.agent"):
        if agent not in profiles:
            raise unknown("agent", "", pane.agent, profiles)
    problems.check()
    profile = profiles[agent]
    choices = {"model": pane.model, "permission": pane.permission, "prompt": pane.prompt}
    for key in filter(choices.get, choices):
        with _at(problems, f"{where}.{key}"):
            if not profile.program:
                raise TermdeckError(f"`{key}` is for an agent; add `agent`")
            modes = ["default", *profile.permissions]
            if key == "permission" and pane.permission not in modes:
                raise unknown("permission mode", "", pane.permission, modes)
            if not getattr(profile, key, True):
                raise TermdeckError(f"{agent} takes no `{key}`")
    with _at(problems, f"{where}.run"):
        if profile.program and needs_shell(pane.run):
            raise TermdeckError("an agent's `run` takes plain words; for a shell line, use `type`")
    with _at(problems, f"{where}.type"):
        if profile.program and pane.type:
            raise TermdeckError("`type` is for a shell; an agent takes a `prompt`")
    problems.check()
    return profile, Launch(
        command, pane.model or None, pane.permission or None, pane.prompt or None
    )


def _tree(tab: LayoutTab, where: str) -> Node:
    """Of the panes' numbers."""
    if not 1 <= len(tab.panes) <= PANES_PER_TAB:
        raise ConfigError(f"a tab takes 1 to {PANES_PER_TAB} panes")
    usual = LayoutPane()
    placed = [(one.split, one.of, one.size) != (None, None, usual.size) for one in tab.panes]
    problems, cuts = ConfigProblems(), []
    for number, pane in enumerate(tab.panes, 1):
        key = "of" if pane.of is not None else "split" if pane.split else "size"
        with problems.at(f"{where}.panes[{number}].{key}"):
            if placed[number - 1] and tab.arrange:
                raise ConfigError(f"the tab's `arrange` places its panes; remove that, or `{key}`")
            if placed[0] and number == 1:
                raise ConfigError(f"a tab's first pane splits none; give `{key}` to the next one")
            if number > 1:
                of = _earlier(tab.panes[: number - 1], pane.of)
                cuts.append(Cut(str(number), of, pane.split or "right", pane.size))
    problems.check()
    if any(placed):
        return tree_of("1", cuts)
    return tiling.arrange([str(n) for n in range(1, len(tab.panes) + 1)], tab.arrange or "grid")


def _earlier(panes: Sequence[LayoutPane], of: object) -> str:
    numbers = {str(number): str(number) for number in range(1, len(panes) + 1)}
    numbers |= {pane.name: str(number) for number, pane in enumerate(panes, 1) if pane.name}
    word = str(len(panes) if of is None else of)
    if word not in numbers:
        raise ConfigError(f"`{one_line(word)}` is no earlier pane{name_advice(word, numbers)}")
    return numbers[word]
