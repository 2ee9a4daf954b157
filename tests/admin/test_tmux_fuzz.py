"""Any tmux configuration is refused in tmux's words, or gives settings that termdeck accepts."""

import random
import re

from termdeck.cli.tmux_import import import_tmux
from termdeck.commands.context import Context
from termdeck.config.settings import load_settings
from termdeck.core.errors import TermdeckError
from tests.harness.fuzzing import seeded_cases

KEYS = ["h", "C-a", "M-Left", "'\"'", "\\;", "F5", "é", "C-M-S-x", "Any", "WheelUpPane", "Space"]
TABLES = ["", "", "-n", "-r", "-T copy-mode-vi", "-T copy-mode", "-T other", "-N 'a note'"]
COMMANDS = """
    split-window new-window select-pane resize-pane select-window swap-pane swap-window send-keys
    send-prefix display-popup command-prompt confirm-before if-shell run-shell select-layout
    set-option copy-mode switch-client kill-pane move-window join-pane source-file choose-tree
    """.split()
FLAGS = [f"-{letter}" for letter in "hvLRUDZEXlctbFpgw"]
WORDS = [
    *("''", "0", "5", "-1", "99999999999", "²", "50%", ":.+", ":=2", "'{last}'", "tiled", "C-l"),
    *('"#{pane_current_path}"', "'#{'", "'#(x'", "'a b'", '"it\'s"', '"\\e[2J"', '"\\n"', "'漢'"),
    *("begin-selection", "copy-pipe-and-cancel", "synchronize-panes", "mouse", "{ }", "'\"'"),
    *("{ kill-pane }", "'select-pane -L'", "'send-keys C-h'", "'no such'", "'{'", "\\;"),
]
OPTIONS = {
    "prefix": ["None", *KEYS],
    "prefix2": ["None", *KEYS],
    **{name: ["0", "1", "7", "32767"] for name in ("repeat-time", "base-index", "status-interval")},
    "history-limit": ["0", "1", "2147483647"],
    **dict.fromkeys(("copy-command", "status-left", "status-right", "default-shell"), WORDS[:-1]),
}


def statement(chance):
    """Commands stand only in bindings, which the import never runs."""
    key, table, option = map(chance.choice, (KEYS, TABLES, list(OPTIONS)))
    words = chance.sample(FLAGS, chance.randrange(2)) + chance.choices(WORDS, k=chance.randrange(3))
    bound = f"bind {table} {key} {chance.choice(COMMANDS)} {' '.join(words)}"
    setting = f"set -g {option} {chance.choice(OPTIONS[option])}"
    return chance.choices([bound, f"unbind {key}", setting], [12, 1, 3])[0]


@seeded_cases(2)
def test_any_configuration_is_carried_over_as_valid_settings(seed, paths, tmp_path, capsys):
    chance, file = random.Random(seed), tmp_path / "tmux.conf"
    lines = [statement(chance) for _ in range(40)]
    while True:
        file.write_text("\n".join(lines))
        try:
            import_tmux(Context(paths, "/", {}), [str(file)], yes=True)
            break
        except TermdeckError as refusal:
            # tmux names only the first line that it cannot parse.
            named = re.match(rf"{re.escape(str(file))}: line (\d+): ", str(refusal))
            assert named, (refusal, lines)
            del lines[int(named[1]) - 1]
    report = capsys.readouterr().out
    assert "Carried over" in report and "\x1b" not in report
    assert load_settings(paths, {}).keymap.prefixes
