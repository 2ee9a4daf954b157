import pytest

from termdeck.core.errors import TermdeckError
from termdeck.core.keys import NAMED_KEYS, normalise_key, split_key

SPELLINGS = {
    "ctrl+c": ["Ctrl+C", "C-c", "^C", "control-c", " ctrl+c "],
    "alt+x": ["M-x", "Meta+x", "option+x"],
    "alt+N": ["alt+shift+n", "M-N"],
    "ctrl+shift+c": ["Shift+Ctrl+C"],
    "ctrl+alt+shift+super+left": ["cmd+shift+alt+ctrl+Left"],
    "N": ["shift+n", "S-N"],
    "É": ["shift+é"],
    "esc": ["Escape", "ESC"],
    "enter": ["Return", "Enter"],
    "pageup": ["PgUp", "PPage", "page up", "Page-Up", "page_up"],
    "backspace": ["BSpace"],
    "space": [" ", "Space"],
    "ctrl+space": ["ctrl-space", "C-Space"],
    "ctrl+\\": ["C-\\", "^\\"],
    "shift+tab": ["BTab", "S-Tab"],
    "ctrl++": ["ctrl+plus", "C-+"],
    "alt+-": ["M--"],
    "f12": ["F12"],
    **{key: [] for key in (*"a%+-^ß語", "shift+enter")},
}


@pytest.mark.parametrize(("name", "spellings"), SPELLINGS.items())
def test_spellings_have_one_canonical_name(name, spellings):
    assert {normalise_key(spelling) for spelling in [name, *spellings]} == {name}


def test_every_named_key_is_canonical():
    assert tuple(map(normalise_key, NAMED_KEYS)) == NAMED_KEYS


@pytest.mark.parametrize(
    ("typed", "meant"), [("entr", "enter"), ("ctrl+spcae", "ctrl+space"), ("crtl+c", "ctrl+c")]
)
def test_a_mistake_names_the_nearest_key(typed, meant):
    with pytest.raises(TermdeckError) as error:
        normalise_key(typed)
    assert f"did you mean '{meant}'" in str(error.value)


@pytest.mark.parametrize("typed", ["", "ctrl+", "\x1b", "\x1b[A", "f99", "ctrl+" * 10_000])
def test_nonsense_is_refused_in_one_short_line(typed):
    with pytest.raises(TermdeckError) as error:
        normalise_key(typed)
    assert str(error.value).isprintable() and len(str(error.value)) < 120


def test_split_key():
    assert split_key("ctrl+alt++") == ({"ctrl", "alt"}, "+")
    assert split_key("+") == (set(), "+")
    assert split_key("shift+enter") == ({"shift"}, "enter")
