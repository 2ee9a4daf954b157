from types import SimpleNamespace

import pytest

from termdeck.ui.bars import HintBar


@pytest.mark.parametrize("figures", [[], [(0, [("text", "2 working")]), (1, [("text", "3M")])]])
def test_a_hint_is_shown_whole_or_not_at_all(figures):
    feature = SimpleNamespace(status=lambda _: figures)
    client = SimpleNamespace(after_prefix=False, features=[feature])
    bar = HintBar(client, lambda: [("/", "search"), ("y", "copy"), ("Esc", "back")])
    for width in range(len(" Esc back "), 60):
        text = "".join(text for _, text in bar.lines(width, 1)[0])
        assert "Esc back" in text
        assert "…" not in text
        assert len(text) == width
