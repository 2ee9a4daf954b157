import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.config.schema import ConfigError
from termdeck.config.themes import ATTRIBUTES, ROLES, load_theme, parse_colour, theme_files
from termdeck.terminal.colours import Depth, OuterColours
from termdeck.ui.styles import Styles

CLEAN = (
    '[colours]\naccent = "bright-cyan"\nsurface = "#1a2b3c"\nmuted = "244"\n\n'
    '[roles]\nselected = "bold background on accent"\nkey = "bright-red"\n'
)
EVERY_ROLE = [(role, "x") for role in ROLES]


@pytest.fixture
def load(paths):
    def load(content, file="Mine.toml"):
        paths.user_themes.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode()
        (paths.user_themes / file).write_bytes(data)
        return load_theme(paths, " MINE ")

    return load


def drawn(theme, depth=Depth.TRUE):
    return Styles(theme, depth, OuterColours()).row(EVERY_ROLE).styles


def contrast(one, other):
    """As WCAG defines it."""

    def luminance(colour):
        linear = [c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    dark, light = sorted(map(luminance, (one, other)))
    return light / dark


def test_every_built_in_theme_loads_and_can_be_read(paths):
    names = set(theme_files(paths))
    assert {"terminal", "paper", "high-contrast"} <= names
    assert all(load_theme(paths, name).description for name in names)
    for name in names - {"terminal"}:
        colours = load_theme(paths, name).named_colours()
        background, surface, _ = map(colours.pop, ("background", "surface", "border"))
        for role, colour in colours.items():
            assert contrast(colour, background) >= 4.5, (name, role)
            assert contrast(colour, surface) >= 3, (name, role)


@pytest.mark.parametrize("family", ["catppuccin", "gruvbox", "tokyo-night", "solarized"])
def test_a_borrowed_theme_comes_light_and_dark_with_its_credit(paths, family):
    files = {name: file for name, file in theme_files(paths).items() if name.startswith(family)}
    backgrounds = [load_theme(paths, name).named_colours()["background"] for name in files]
    assert sorted(sum(colour) > 384 for colour in backgrounds) == [False, True]
    assert all(file.read_text().startswith("# The colours of") for file in files.values())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", " \t\n").rstrip(),
        CLEAN.upper(),
        CLEAN.replace('= "', '= " ').replace('"\n', ' "\n'),
        CLEAN.replace('"244"', "244"),
        CLEAN.replace("colours", "colors"),
        CLEAN.replace("bright-cyan", "Bright Cyan").replace("bright-red", "brightred"),
        CLEAN.replace("bright-", "bright_").replace("#", ""),
    ],
)
def test_a_theme_looks_the_same_however_it_was_saved(load, content):
    assert drawn(load(content)) == drawn(load(CLEAN))


def test_what_an_editor_leaves_beside_a_theme_is_none(load, paths):
    load(CLEAN, "MINE.TOML")
    for name in (".#mine.toml", "._mine.toml", "mine.toml~"):
        (paths.user_themes / name).write_text("junk")
    assert [name for name in theme_files(paths) if "mine" in name] == ["mine"]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("[colours]\nacent = 'red'", "nearest valid name is `accent`"),
        ("[colours]\naccent = 'gren'", "`green`"),
        ("[colours]\naccent = 256", "0 to 255"),
        ("[colours]\naccent = true", "colours.accent"),
        ("[colours]\naccent = #ff0000", "line 2"),
        ("[colours]\nok = 'red'\n[colors]\nok = 'blue'", "colours"),
        ("[roles]\nselcted = 'bold'", "nearest valid name is `selected`"),
        ("[roles]\nselected = 'blod on red'", "`bold`"),
        ("[roles]\nselected = 'red on'", "`on` needs a colour"),
        ("[roles]\nselected = 'on bold'", "`on` needs a colour"),
    ],
)
def test_a_wrong_theme_says_why(load, content, told):
    with pytest.raises(ConfigError, match=f"Mine.toml.*{told}"):
        load(content)


@pytest.mark.fuzz
@given(st.tuples(*[st.integers(0, 255)] * 3), st.sampled_from(["#%02x%02x%02x", " #%02X%02X%02X "]))
def test_a_colour_reads_back(colour, form):
    assert parse_colour(form % colour) == colour


WORDS = st.sampled_from([*ATTRIBUTES, "on", "accent", "muted", "red", "#abc", "7", "default"])


@pytest.mark.fuzz
@given(st.lists(WORDS | st.text("#0a9-_ ;m\x1b", max_size=7), max_size=5), st.sampled_from(Depth))
def test_a_role_is_refused_by_name_or_draws_only_graphic_codes(load, words, depth):
    escaped = " ".join(words).replace("\x1b", "\\u001b")
    try:
        styles = drawn(load(f'[roles]\nkey = "{escaped}"'), depth)
    except ConfigError as error:
        styles, told = [], str(error)
        assert "roles.key" in told
        assert told.isprintable()
    assert set("".join(styles)) <= set("0123456789;:")
