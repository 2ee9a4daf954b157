import pytest

from termdeck.config.themes import Theme, load_theme, theme_files
from termdeck.terminal.colours import Depth, OuterColours, standard_rgb
from termdeck.terminal.style import look_of
from termdeck.ui.styles import Styles
from tests.config.test_themes import contrast

DARK = OuterColours((220, 220, 220), (20, 20, 24))
LIGHT = OuterColours((30, 30, 30), (255, 255, 255))


def rgb(colour):
    return standard_rgb(colour) if isinstance(colour, int) else colour


def look(styles, role):
    return look_of(look_of(styles.row([(role, "x")]).styles[0]).sgr(styles.depth))


@pytest.mark.parametrize("outer", [DARK, LIGHT])
@pytest.mark.parametrize("depth", [Depth.TRUE, Depth.INDEXED])
def test_every_theme_has_four_tints_on_which_its_text_can_be_read(paths, depth, outer):
    for name in theme_files(paths):
        styles = Styles(load_theme(paths, name), depth, outer)
        roles = ("added-line", "added-word", "removed-line", "removed-word")
        looks = [look(styles, role) for role in roles]
        tints = [rgb(one.background) for one in looks]
        assert len({*tints, styles.reported.background}) == 5, name
        assert tints[1][1] - tints[1][0] > tints[3][1] - tints[3][0] + 20, name
        for one, tint in zip(looks, tints, strict=True):
            text = rgb(one.foreground or styles.reported.foreground)
            assert contrast(tint, text) >= 3, (name, tint)


@pytest.mark.parametrize("outer", [DARK, OuterColours()])
@pytest.mark.parametrize("depth", Depth)
def test_a_changed_word_never_differs_by_colour_alone(paths, depth, outer):
    styles = Styles(load_theme(paths, "terminal"), depth, outer)
    for kind in ("added", "removed"):
        line = f"{kind}-line string"
        assert look(styles, f"{line} {kind}-word").flags != look(styles, line).flags


def test_a_theme_that_draws_added_lines_its_own_way_keeps_that():
    styles = Styles(Theme(roles={"Added": "black on 120"}), Depth.TRUE, DARK)
    assert look(styles, "added-line").background == 120


@pytest.mark.parametrize("outer", [DARK, LIGHT, OuterColours()])
def test_a_match_in_the_selected_row_keeps_its_mark(paths, outer):
    for name in theme_files(paths):
        styles = Styles(load_theme(paths, name), Depth.TRUE, outer)
        assert look(styles, "text match selected") == look(styles, "text match"), name
