"""Any file is refused with its line, or is a layout that can be opened, shown and saved."""

import random
from pathlib import Path

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.config.files import build_text
from termdeck.core.errors import TermdeckError
from termdeck.deck import tiling
from termdeck.layouts.file import SavedLayout, as_toml, command_of, line_of_command, program_of
from termdeck.layouts.finding import find_layout, own_path
from termdeck.layouts.planning import check_startable, plan, without_finished
from tests.harness.fuzzing import seeds
from tests.harness.settings import settings_from
from tests.harness.spoiling import with_typos

pytestmark = pytest.mark.fuzz

SAMPLE = """\
root = "."
[[tabs]]
name = "work"
[[tabs.panes]]
name = "main"
agent = "claude"
permission = "ask"
prompt = "Read the code"
[[tabs.panes]]
run = "npm run dev"
split = "down"
size = 30
[[tabs.panes]]
type = "make test"
of = "main"
cwd = "."
focus = true
[[tabs]]
arrange = "grid"
panes = [{ run = "cat" }, { docker = "debian" }, {}]
"""
TEXTS = ["'", '\\"', "\\u0000", "\\u001b[2J", "\\n", "\\\\", " ", "\\u00a0", "~", "~nobody/", "漢"]
TEXTS += ["$", "&&", "#", "=", "/", "x" * 5000]
VALUES = ["0", "1", "99", "-1", "1.5", "nan", "true", "[]", "[1]", "{}", "2030-01-01", '""', '" "']
PIECES = [*TEXTS, *TEXTS, *(f"\nof = {one}\n" for one in VALUES), *(f" = {one}" for one in VALUES)]


def test_any_file_is_refused_or_can_be_opened(paths, tmp_path):
    profiles, accepted = load_profiles(settings_from({}, Path("config.toml"))), 0
    (path := own_path(paths, "work")).parent.mkdir(parents=True)
    for seed in seeds(150):
        path.write_text(text := with_typos(SAMPLE, PIECES, random.Random(seed)))
        try:
            file = find_layout(paths, tmp_path, "work")
            tabs = without_finished(plan(file, profiles, tmp_path), tmp_path / "worktrees")
            assert build_text(SavedLayout, as_toml(file.layout)) == file.layout
            accepted += 1
            panes = [pane for tab in tabs for pane in tab.panes]
            assert len({pane.key for pane in panes}) == len(panes)
            for tab in tabs:
                assert sorted(tiling.panes(tab.tree)) == sorted(pane.key for pane in tab.panes)
            check_startable(file, panes, {"PATH": "/bin:/usr/bin", "HOME": str(tmp_path)})
        except TermdeckError as refusal:
            assert str(path) in str(refusal), (seed, text)
        except Exception as error:
            raise AssertionError(f"seed {seed}: {text}") from error
    assert accepted > len(seeds(150)) // 10


def test_any_line_is_a_command_that_is_saved_as_it_runs():
    pieces = [*"ab '\"\\$;&=#~\n\t\r\xa0", "cd ", "sh -c ", "exec "]
    for seed in seeds(300):
        chance = random.Random(seed)
        line = "".join(chance.choices(pieces, k=chance.randrange(8)))
        assert command_of(line_of_command(command := command_of(line))) == command, line
        assert program_of(line).isprintable()


@pytest.mark.parametrize(
    "text", ["[[tabs]]\n" * 501, f"[[tabs]]\npanes = [{'{},' * 501}]"], ids=len
)
def test_too_many_panes_are_refused_unread(paths, tmp_path, text):
    (path := own_path(paths, "work")).parent.mkdir(parents=True)
    path.write_text(text)
    with pytest.raises(TermdeckError, match="limit of 500 panes"):
        find_layout(paths, tmp_path, "work")
