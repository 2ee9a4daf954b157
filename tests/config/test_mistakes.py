"""A wrong name gets its line, its cause and the valid names, and the nearest only when near."""

from dataclasses import dataclass
from typing import Literal

import pytest

from termdeck.config.files import build_text, naming
from termdeck.config.key_lines import line_of
from termdeck.config.schema import ConfigError, setting
from termdeck.config.settings import load_settings
from termdeck.core.text import nearest

TRICKY = '''\
# [keys.deck] in a comment
note = """
[keys.deck]
zoom = "in a string" ""\\""""
[ Keys . "deck" ]  # zoom = 1
Split_Right = [
  "]",  # ]
  '#',
]
zoom = 'z'
[[tabs]]
[[tabs.panes]]
[[tabs]]
[[tabs.panes]]
when = 1979-05-27 07:32:00
[[tabs.panes]]
inner = [
  { a = 1, "b.c" = [] },
  { a = 2 },
]
'''


@pytest.mark.parametrize(
    ("key", "line"),
    {
        "note": 2,
        "keys.deck": 5,
        "keys.deck.split-right": 6,
        "keys.deck.split-right[2]": 8,
        "keys.deck.zoom": 10,
        "keys.deck.zoom[1]": 10,
        "keys.deck.absent": 5,
        "tabs[1].panes[1]": 12,
        "tabs[2].panes[1].when": 15,
        "tabs[2].panes[2].inner[1].b.c": 18,
        "tabs[2].panes[2].inner[2].a": 19,
        "absent": None,
    }.items(),
)
def test_each_key_is_found_on_its_line(key, line):
    assert line_of(TRICKY, key) == line


def problems(paths, text):
    paths.config.mkdir(parents=True, exist_ok=True)
    paths.config_file.write_text(text, newline="\r\n")
    with pytest.raises(ConfigError) as raised:
        load_settings(paths)
    return sorted(line.removeprefix(f"{paths.config_file}: ") for line in raised.value.lines)


def test_every_wrong_key_and_action_is_told_with_its_line(paths):
    near, far, slip, nonsense, typing, prefix = problems(
        paths,
        "[keys.deck]\nfocus-lfet = 'h'\nmake-coffee = 'C'\nzoom = 'ctrl+entr'\nclose = 'banana'\n"
        "[keys.direct]\nzoom = 'z'\nclose = 'ctrl+space'\n",
    )
    assert near.startswith("line 2: unknown action `keys.deck.focus-lfet`; the nearest valid name")
    assert "is `focus-left`" in near and "split-right" in near
    assert far.startswith("line 3: unknown action") and "split-right" in far
    assert slip.startswith("line 4: ") and "did you mean 'ctrl+enter'" in slip
    assert nonsense.startswith("line 5: ") and "pageup" in nonsense and "alt+" in nonsense
    assert "nearest" not in far and "did you mean" not in nonsense
    assert typing.startswith("line 7: ") and "could not be typed" in typing
    assert prefix.startswith("line 8: ") and "is the prefix" in prefix


def test_a_wrong_key_that_should_pass_through_is_told_with_its_line(paths):
    (told,) = problems(paths, "[keys.passthrough]\nf1 = 'vim'\n'ctlr+h' = ['vim']\n")
    assert told.startswith("line 3: ") and "did you mean 'ctrl+h'" in told


@pytest.mark.parametrize(
    ("word", "meant"),
    [("tba", "tab"), ("tap", "tab"), ("zom", "zoom"), ("split", "split-right")]
    + [(word, "") for word in ("kill-server", "focus-sideways", "split-horizontal", "x", "")],
)
def test_the_nearest_name_is_offered_only_when_it_is_near(word, meant):
    assert nearest(word, ["tab", "zoom", "split-right", "focus-down", "kill"]) == meant


@dataclass(frozen=True)
class Place:
    in_: Literal["popup", "tab"] = setting("popup", "")


@dataclass(frozen=True)
class Places:
    places: tuple[Place, ...] = setting((), "")


def test_any_file_is_checked_the_same_way(tmp_path):
    file = tmp_path / "places.toml"
    assert build_text(Places, "[[places]]\nin = 'tab'\n") == Places((Place("tab"),))
    with pytest.raises(ConfigError) as raised, naming(file):
        build_text(Places, "[[places]]\nin = 'tab'\n[[places]]\nin = 'window'\n")
    assert str(raised.value) == (
        f"{file}: line 4: `places[2].in` cannot be `window`; the valid names are popup, tab"
    )
