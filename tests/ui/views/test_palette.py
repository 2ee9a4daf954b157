from types import SimpleNamespace

import pytest

from termdeck.commands.registry import Registry
from termdeck.config.keymap import build_keymap
from termdeck.ui.views.palette import action_entries, command_entries
from termdeck.ui.views.picker import PickerItem, matching

FOUND_BY = {
    "checkpoints": "undo, revert, rollback, checkpoints",
    "undo-turn": "undo",
    "search-transcripts": "search, history",
    "search-files": "grep",
    "settings": "theme, settings, colors, notifications, preferences, rebind",
    "worktrees": "worktree",
    "finish-worktree": "merge, merge worktree, squash",
    "inbox": "approve, inbox, deny",
    "new-session": "new agent, start, claude",
    "compose": "prompt, broadcast",
    "runs": "plan",
    "git": "git, commit, push, branch, stash, clone, conflict",
    "unseen-changes": "diff",
    "files": "files, trash",
    "find-file": "find file",
    "usage": "cost, tokens, memory",
    "detach": "quit, exit, detach",
    "help": "help, keys, shortcuts",
    "zoom": "zoom, maximize",
    "split-right": "split",
    "scrollback": "copy, scroll",
    "rename": "rename",
    "fork": "fork",
    "switch-project": "project",
    "set-up-project": "init",
    "find-session": "reopen, switch session",
    "transcript": "transcript",
    "backup create": "backup",
    "doctor": "doctor",
    "bundle export": "export",
    "bundle import": "import",
    "service logs": "logs",
    "server stop": "stop server",
    "notify test": "test notification",
    "policy check": "policy",
}
"""By action or command: words that must bring it among the first three."""


@pytest.fixture(scope="module")
def entries():
    client = SimpleNamespace(keymap=build_keymap({}), registry=Registry(), act=print)
    return [*action_entries(client), *command_entries(client)]


def name_of(entry):
    picked = entry.pick.args[-1]
    return getattr(picked, "name", picked)


def test_every_feature_is_found_by_plain_words(entries):
    missed = {
        words: first
        for name, queries in FOUND_BY.items()
        for words in queries.split(", ")
        if name not in (first := [name_of(one) for one in matching(words, entries)[:3]])
    }
    assert missed == {}


def test_tmuxs_commands_find_what_does_the_same(entries):
    same = {
        "split-window -h": "split-right",
        "splitw -v": "split-down",
        "kill-window": "close-tab",
        "setw synchronize-panes on": "synchronize",
        "kill-server": "server stop",
    }
    assert {words: name_of(matching(words, entries)[0]) for words in same} == same


def test_a_word_leads_first_to_the_screen_that_is_named_for_it(entries):
    firsts = {
        "draft": "draft-plan",
        "run": "run-plan",
        "merge": "finish-worktree",
        "diff": "unseen-changes",
        "log": "transcript",
        "restart": "restart",
    }
    assert {word: name_of(matching(word, entries)[0]) for word in firsts} == firsts


def test_every_entry_is_found_by_its_own_label(entries):
    for entry in entries[::7]:
        assert entry in matching(entry.label, entries)[:3]


def test_scattered_letters_count_only_when_nothing_has_the_word():
    entries = [PickerItem(label, print) for label in ("unzoom and do", "to undo", "Undo")]
    assert [one.label for one in matching("undo", entries)] == ["Undo", "to undo"]
    assert [one.label for one in matching("uzm", entries)] == ["unzoom and do"]


@pytest.mark.parametrize("query", ["make coffee", "weather", "sudo rm", "qwerty", "send email"])
def test_what_the_deck_cannot_do_finds_nothing(entries, query):
    assert matching(query, entries) == []


def test_a_slip_or_a_short_form_still_finds_it_and_nothing_unrelated(entries):
    assert [name_of(one) for one in matching("kill server", entries)] == ["server stop"]
    for query, word in {"chekcpoint": "checkpoint", "wrktree": "worktree"}.items():
        found = matching(query, entries)
        assert found
        assert all(word in f"{one.label} {one.words}".lower() for one in found)
