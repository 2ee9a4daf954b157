"""Screen rules that are written with `contains`, `any`, `all` and `none`."""

import re
import tomllib
from pathlib import Path

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.dialogs import find_dialog
from termdeck.agents.view import view_of
from termdeck.core.errors import TermdeckError
from termdeck.terminal.emulator import Terminal
from tests.harness.settings import settings_from

SCREEN = "$ make (all)\n\nThinking hard\n  esc to stop\n"


def profile(toml):
    agents = {"mine": tomllib.loads(toml)}
    return load_profiles(settings_from({"agents": agents}, Path("config.toml")))["mine"]


def view(text):
    terminal = Terminal(60, 12)
    terminal.feed(text.replace("\n", "\r\n").encode())
    return view_of(terminal, "busy")


def found(condition):
    [rule] = profile(f'states = [{{ state = "working", {condition} }}]').states
    return rule.find(view(SCREEN))


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ('contains = "make (all)"', True),
        ('contains = "thinking"', False),
        ('contains = ["esc", "Thinking"]', True),
        ('contains = ["esc", "Done"]', False),
        ('contains = "esc", title = "^idle"', False),
        ('contains = "esc", pattern = "^Done"', False),
        ('any = ["Done", "esc"]', True),
        ('any = ["Done", { title = "idle" }]', False),
        ('all = ["esc", { title = "busy" }]', True),
        ('all = ["esc", "Done"]', False),
        ('contains = "esc", none = ["Done", "Error"]', True),
        ('contains = "esc", none = ["Done", "make"]', False),
        ('none = "Done"', True),
        ('any = [{ all = ["esc", { none = [{ any = ["Done", "Error"] }] }] }]', True),
        ('any = [{ all = ["esc", { none = [{ any = ["Done", "hard"] }] }] }]', False),
        ('last_lines = 1, contains = "esc"', True),
        ('last_lines = 1, contains = "Thinking"', False),
        ('last_lines = 2, pattern = "^Thinking"', True),
        ('last_lines = 3, contains = "make"', False),
        ('last_lines = 4, contains = "$ make"', True),
        ('last_lines = 99, contains = "$ make"', True),
        ('last_lines = 1, any = [{ last_lines = 4, contains = "make" }]', False),
    ],
)
def test_a_condition_holds_when_each_of_its_keys_does(condition, holds):
    assert bool(found(condition)) is holds


@pytest.mark.parametrize(
    ("condition", "reason", "text"),
    [
        ('any = ["Done", "to stop"]', "the screen shows `esc to stop`", ""),
        ('title = "busy"', "its title is `busy`", ""),
        ('all = ["esc", { pattern = "Thinking (?P<text>.*)" }]', "the screen shows `hard`", "hard"),
    ],
)
def test_a_match_says_what_it_saw(condition, reason, text):
    match = found(condition)
    assert (match.reason, match.text) == (reason, text)


@pytest.mark.parametrize("menu", ["'^Think'", "{ any = ['Pick one', 'Think'] }"])
def test_a_menu_is_a_pattern_or_a_condition(menu):
    condition = profile(f"menu = {menu}").menu
    assert condition.find(view(SCREEN)) and not condition.find(view("Done.\n"))


def test_a_dialog_needs_no_pattern():
    mine = profile(
        """[[dialogs]]
        name = "command"
        contains = "Run this?"
        last_lines = 5
        approve.option = "^Yes$"
        deny.option = "^No$"
        """
    )
    asking = "earlier\nRun this?\n  rm x\n> 1. Yes\n  2. No\n  enter picks\n"
    dialog = find_dialog(mine, view(asking), boxed=False)
    assert (dialog.request.text, dialog.request.complete) == ("Run this?\n  rm x", False)
    assert [(one.key, one.label) for one in dialog.options] == [("1", "Yes"), ("2", "No")]
    other = find_dialog(mine, view(asking.replace("rm x", "rm y")), boxed=False)
    assert other.fingerprint != dialog.fingerprint
    assert find_dialog(mine, view(f"{asking}Removed.\n"), boxed=False) is None
    assert find_dialog(mine, view("Run this? "), boxed=False).request.text == "Run this?"


@pytest.mark.parametrize(
    ("toml", "problem"),
    [
        ('menu.any = [{ contain = "a" }]', "`agents.mine.menu.any[1].contain`; the nearest valid"),
        ("menu.any = []", "`agents.mine.menu.any`: it needs at least one condition"),
        ("menu.all = [{ none = [{}] }]", "`agents.mine.menu.all[1].none`: a condition needs"),
        ("menu.last_lines = 2", "`agents.mine.menu`: a condition needs"),
        ('menu.any = [""]', "`agents.mine.menu.any[1].contains`: a blank text"),
        ("menu.contains = 3", "`agents.mine.menu.contains[1]` must be text"),
        ('menu.none = [{ pattern = "(" }]', "none[1].pattern` is not a valid regular expression"),
        ('dialogs = [{ name = "a" }]', "the dialog `a` needs a `pattern` or a `title`, or"),
        ('dialogs = [{ name = "a", contains = "b" }]', "or `last_lines` to say where it is"),
        pytest.param(f'menu{".any" * 300} = "a"', "nested too deeply", id="deep"),
    ],
)
def test_a_bad_rule_is_named(toml, problem):
    with pytest.raises(TermdeckError, match=re.escape(problem)):
        profile(toml)
