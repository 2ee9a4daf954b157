import pytest

from termdeck.cli.manual.abilities import END, START, with_abilities
from termdeck.core.errors import TermdeckError


def test_only_the_text_between_the_markers_is_written():
    page = with_abilities(f"Before.\n\n{START}\nstale\n{END}\n\nAfter.\n")
    assert page.startswith(f"Before.\n\n{START}\n\n|  | `claude` |")
    assert page.endswith(f"\n\n{END}\n\nAfter.\n")
    assert "stale" not in page
    assert with_abilities(page) == page


@pytest.mark.parametrize("page", ["Prose.", f"{START} Prose.", f"{END} Prose. {START}"])
def test_a_page_that_lost_a_marker_is_refused(page):
    with pytest.raises(TermdeckError, match="needs the line"):
        with_abilities(page)
