import pytest

from termdeck.config.keymap import default_modes
from termdeck.config.schema import ConfigError
from termdeck.config.sections.general import General
from termdeck.config.sections.sidebar import SidebarSettings
from termdeck.config.settings import load_settings
from termdeck.core.keys import normalise_key

CLEAN = 'theme = "paper"\n\n[sidebar]\nhide_below = 90\n'


@pytest.fixture
def load(paths):
    def load(content):
        paths.config.mkdir(parents=True, exist_ok=True)
        paths.config_file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(paths)

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        *(CLEAN.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        "\ufeff" + CLEAN.replace("[", "\ufeff[").replace("\n", "\r\r\n") + "\x1a",
        CLEAN.replace("\n", " \t\r").rstrip(),
        CLEAN.replace("theme", "Theme").replace("[sidebar]", "[SIDEBAR]").replace("_", "-"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(load, content):
    settings = load(content)
    assert (settings[General].theme, settings[SidebarSettings].hide_below) == ("paper", 90)


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("them = 'x'", "`them`; the nearest valid name is `theme`"),
        ("scrollback = 5", "nearest valid name is `terminal.scrollback`"),
        ("[sidebar]\nwidht = 3", "`sidebar.widht`; the nearest valid name is `width`"),
        ("[sidebar]\nwidth = 'wide'", "`sidebar.width` must be a whole number"),
        ("[sidebar]\nwidth = '30'", "without quotes"),
        ("```toml\ntheme = 'paper'\n```", "markdown fence"),
        ("[sidebar]\nwidth = true", "`sidebar.width` must be a whole number"),
        ("[sidebar]\nwidth = -1", "`sidebar.width` must be at least 0"),
        ("sidebar = 1", "`sidebar` must be a table"),
        ("# “mine”\n\ntheme = paper", 'line 3, `theme = paper`: text goes in "quotes"'),
        ("[sidebar]\nshow = True", "true or false, in lower case"),
        ("theme\xa0= 'paper'", "no-break"),
        ("theme: 'paper'", "`key = value`"),
        ("; mine", "a comment begins with #"),
        ('shell = "C:\\sh"', "backslash"),
        ("[sidebar]\n[sidebar]", "line 2, `[sidebar]`: this is given twice"),
        ("theme = 'paper'\nTheme = 'ember'", "`theme` is given twice"),
        ("[sidebar]\nhide_below = 1\nhide-below = 2", "`sidebar.hide_below` is given twice"),
        ("[keys]\nprefix = ['a',", "not closed"),
        pytest.param("[sidebar]\nwidth = " + "9" * 5000, "too long", id="digits"),
        pytest.param("projects.a.max_cost = " + "9" * 400, "too large", id="overflow"),
        ("theme = “paper”", "curly quotes"),
        (b"\n# caf\xe9", "line 2 is not UTF-8"),
        ("[keys.deck]\nzom = 'Z'", "the nearest valid name is `zoom`"),
        ("[keys]\nzoom = 'Z'", "the nearest valid name is `deck.zoom`"),
        ("[keys.deck]\nzoom = 'ctrl+entr'", "enter"),
        ("[keys.deck]\nzoom = 'Z'\nclose = 'Z'", "gives `Z` to both `zoom` and `close`"),
        ("[keys]\nprefix = []", "at least one key"),
        pytest.param("#" * 2**21, "limit of 1 MB", id="huge"),
    ],
)
def test_an_error_names_the_file_and_the_cause(load, paths, content, told):
    with pytest.raises(ConfigError) as raised:
        load(content)
    assert str(raised.value).startswith(f"{paths.config_file}: ")
    assert told in str(raised.value)


def test_a_rebound_key_leaves_its_old_action(load):
    keymap = load("[keys]\nprefix = 'C-a'\n[keys.deck]\nsplit_right = ['z', 'M-v']").keymap
    assert keymap.prefixes == ("ctrl+a",)
    assert [keymap.action("deck", key) for key in ("z", "alt+v", "%")] == ["split-right"] * 2 + [
        None
    ]
    assert keymap.keys("deck", "zoom") == ()


def test_default_keys_are_canonical_and_never_clash():
    for mode in default_modes().values():
        keys = [key for binding in mode.bindings for key in binding.keys]
        assert keys == [normalise_key(key) for key in keys]
        assert sorted(keys) == sorted(set(keys)), mode.name
        assert mode.title, mode.name
