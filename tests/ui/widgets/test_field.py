import random

import pytest
import urwid

from termdeck.ui.widgets.field import Field


@pytest.fixture(autouse=True)
def _utf8():
    urwid.set_encoding("utf-8")


def shown(field, most):
    return [line[0][1].rstrip() for line in field.lines(40, most)]


def test_a_long_text_scrolls_line_by_line_to_either_end():
    rng = random.Random(1)
    lines = [f"{n} {'漢x' * rng.randrange(10)}".rstrip() if n % 7 else "" for n in range(300)]
    field = Field("\n".join(lines), multiline=True)
    assert shown(field, 6) == lines[-6:]
    for key, numbers in (("up", range(298, -1, -1)), ("down", range(1, 300))):
        for number in numbers:
            assert field.move_line(key)
            rows = shown(field, 6)
            top = number - field.cursor[1]
            assert rows == lines[top : top + 6]
            assert len(rows) == 6
        assert not field.move_line(key)


@pytest.mark.parametrize("multiline", [True, False])
@pytest.mark.parametrize("piece", ["ab\n", "word ", "漢"])
def test_only_the_part_near_the_cursor_is_laid_out(mocker, piece, multiline):
    layout = mocker.spy(urwid.StandardTextLayout, "layout")
    field = Field(multiline=multiline)
    field.insert(piece * 19_000 + "!")
    assert shown(field, 6)[-1].endswith("!")
    assert max(len(call.args[1]) for call in layout.call_args_list) < 4000
