import pytest
from hypothesis import given

from termdeck.config.files import build_text
from termdeck.deck import tiling
from termdeck.deck.tiling import Rect
from termdeck.layouts.file import (
    LayoutPane,
    LayoutTab,
    SavedLayout,
    as_toml,
    command_of,
    cuts_of,
    line_of_command,
    tree_of,
)
from tests.deck.test_tiling import trees


@pytest.mark.fuzz
@given(trees())
def test_a_flat_list_of_splits_gives_the_tree_back(root):
    cuts = list(cuts_of(root))
    again = tree_of(tiling.panes(root)[0], cuts)
    assert list(cuts_of(again)) == cuts
    assert list(tiling.tile(again, Rect(0, 0, 200, 50))) == tiling.panes(root)


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("npm run dev", ["npm", "run", "dev"]),
        ("tail -f 'my $log; x'", ["tail", "-f", "my $log; x"]),
        ("serve --port $TERMDECK_PORT", ["sh", "-c", "serve --port $TERMDECK_PORT"]),
        ("echo \"it's $HOME's\"", ["sh", "-c", "echo \"it's $HOME's\""]),
        ("'a=b' c", ["a=b", "c"]),
        ("DEBUG=1 make", ["sh", "-c", "DEBUG=1 make"]),
        ("sh -c 'exit 7'", ["sh", "-c", "exit 7"]),
        ("echo 'open", ["sh", "-c", "echo 'open"]),
    ],
)
def test_a_line_gets_a_shell_only_if_it_needs_one(line, command):
    assert command_of(line) == command
    assert line_of_command(command) == line


def test_what_is_written_is_read_back():
    panes = (LayoutPane(), LayoutPane(run='say "漢"\n\\ \x1b', split="down", of=1, size=30))
    saved = SavedLayout((LayoutTab("a 'tab'", panes=panes), LayoutTab()), "~/my shop")
    assert build_text(SavedLayout, as_toml(saved)) == saved
