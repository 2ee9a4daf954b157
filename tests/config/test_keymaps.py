"""The same keys do the same things in every view."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.config.keymap import build_keymap, default_modes
from termdeck.config.schema import ConfigError
from termdeck.core.keys import normalise_key

MODES = default_modes()

SHARED = {
    "up k": "up previous",
    "down j": "down next",
    "pageup": "page-up scrollback",
    "pagedown": "page-down",
    "g home": "top",
    "G end": "bottom",
    "esc": "back cancel no done show-run",
    "q": "back detach",
    "/": "search find search-transcripts",
    "n": "next-match next-hunk no deny new-session",
    "N": "previous-match previous-hunk no new-session run-plan create",
    "?": "help",
    "y": "copy yes approve",
    "e": "edit edit-file",
}
"""Keys, and the only actions that a view may give them to."""

CURSOR_KEYS = {
    "scrollback": ("home", "end", "e", "?"),
    "scrollback-emacs": ("home", "end"),
    "edit": ("home", "end"),
}
"""Where a cursor moves within a line, these move it as they do in an editor."""


def bindings():
    """After the prefix, the keys are tmux's."""
    return [(name, one) for name, mode in MODES.items() if name != "deck" for one in mode.bindings]


def test_a_shared_key_means_the_same_everywhere():
    allowed = {key: names.split() for keys, names in SHARED.items() for key in keys.split()}
    departures = [
        f"{mode}.{binding.action} has {key}"
        for mode, binding in bindings()
        for key in binding.keys
        if key in allowed
        and binding.action not in allowed[key]
        and key not in CURSOR_KEYS.get(mode, ())
    ]
    assert departures == []


@pytest.mark.parametrize(
    ("action", "key"),
    [
        ("open", "enter"),
        ("create", "N"),
        ("find", "/"),
        ("back", "esc"),
        ("next-match", "n"),
        ("previous-match", "N"),
    ],
)
def test_a_shared_action_has_its_key_everywhere(action, key):
    assert {one.keys[0] for _, one in bindings() if one.action == action} == {key}


def test_no_mode_has_a_key_or_an_action_twice():
    for mode in MODES.values():
        keys = [key for binding in mode.bindings for key in binding.keys]
        actions = [binding.action for binding in mode.bindings]
        assert mode.title
        assert len(keys) == len(set(keys)), mode.name
        assert len(actions) == len(set(actions)), mode.name
        assert keys == [normalise_key(key) for key in keys]
        assert all(re.fullmatch(r"[a-z]+(-[a-z0-9]+)*", action) for action in [mode.name, *actions])


def test_every_action_of_every_mode_can_be_rebound():
    for name, mode in MODES.items():
        keys = {one.action: chr(0x4E00 + place) for place, one in enumerate(mode.bindings)}
        for spelling in (name, name.upper().replace("-", "_")):
            keymap = build_keymap({spelling: keys})
            assert {action: keymap.keys(name, action)[0] for action in keys} == keys


@pytest.mark.fuzz
@given(st.data())
def test_rebinding_never_leaves_a_key_with_two_actions(data):
    mode = MODES[data.draw(st.sampled_from(sorted(MODES)))]
    keys = sorted({"f5", "ctrl+x", *(key for one in mode.bindings for key in one.keys)})
    actions = st.sampled_from([one.action for one in mode.bindings])
    table = data.draw(st.dictionaries(actions, st.lists(st.sampled_from(keys), max_size=3)))
    asked = [key for chosen in table.values() for key in set(chosen)]
    if len(asked) != len(set(asked)):
        with pytest.raises(ConfigError, match="to both"):
            build_keymap({mode.name: table})
        return
    keymap = build_keymap({mode.name: table})
    owners = {
        key: one.action for one in mode.bindings for key in one.keys if one.action not in table
    }
    owners |= {key: action for action, chosen in table.items() for key in chosen}
    assert {key: keymap.action(mode.name, key) for key in keys} == {k: owners.get(k) for k in keys}


def test_no_action_needs_alt_which_a_macs_terminal_does_not_send():
    bindings = [binding for mode in default_modes().values() for binding in mode.bindings]
    assert [b.action for b in bindings if b.keys and all("alt+" in key for key in b.keys)] == []
