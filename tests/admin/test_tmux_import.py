"""`config import-tmux`, against the installed tmux."""

import os
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path

import psutil
import pytest

from termdeck.admin.tmux_import.shell_lines import rewritten
from termdeck.config.sections.general import General
from termdeck.config.settings import load_settings
from tests.harness.product import PROGRAM

GROWN = Path(__file__).parents[1] / "data" / "tmux.conf"


@pytest.fixture
def imported(termdeck):
    def run(text, *words, status=0):
        (Path.home() / ".tmux.conf").write_text(text)
        done = termdeck.run("config", "import-tmux", *words, status=status, env={"COLUMNS": "400"})
        return " ".join((done.stdout + done.stderr).split())

    return run


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.mark.slow
def test_it_asks_keeps_comments_and_changes_nothing_the_second_time(termdeck, imported):
    mine = '# my colours\ntheme = "paper"  # by day\n\n[keys.deck]\n# easy to reach\nzoom = "h"\n'
    termdeck.configure(mine)
    file = termdeck.paths.config_file
    report = imported(GROWN.read_text())
    assert "Nothing was written" in report and file.read_text() == mine
    carried, _, rest = report.partition("termdeck's own keys that make way")
    moved, _, left_out = rest.partition("Not carried over")
    assert "C-h focus-left, but vim, nvim, fzf get the key" in carried
    assert "git loses prefix g it is on prefix ctrl+g" in moved and "zoom loses prefix h" in moved
    assert "clock-mode" in left_out and "tmux-resurrect not needed" in left_out

    for answer in ("n", "y"):
        assert file.read_text() == mine
        console = termdeck.console([PROGRAM, "config", "import-tmux"])
        console.see("keeping its comments?")
        console.type(f"{answer}\r")
        assert console.exit_status() == 0
    written = file.read_text()
    assert all(comment in written for comment in ("# my colours", "# by day", "# easy to reach"))
    table = tomllib.loads(written)
    assert (table["keys"]["prefix"], table["terminal"]["scrollback"]) == (["ctrl+a"], 40000)
    assert "has all of this already" in imported(GROWN.read_text(), "--yes")
    assert file.read_text() == written


def test_nothing_is_started_and_a_running_tmux_is_left_alone(termdeck, imported, monkeypatch):
    home = Path.home()
    script(home / ".tmux/plugins/tpm/tpm", "touch ~/ran-tpm")
    script(home / ".tmux/plugins/tmux-continuum/continuum.tmux", "touch ~/ran-continuum")
    script(home / ".tmux/plugins/tmux-pain-control/pain_control.tmux", "tmux bind _ splitw -v")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        theirs = ["tmux", "-S", f"{folder}/socket", "-f", os.devnull]
        subprocess.run([*theirs, "new", "-d", "cat", ";", "bind", "G", "last-pane"], check=True)
        try:
            monkeypatch.setenv("TMUX", f"{folder}/socket,1,0")
            before = subprocess.check_output([*theirs, "list-keys", ";", "show", "-g"])
            report = imported(
                "set -g @plugin tmux-plugins/tmux-continuum\n"
                "set -g @plugin tmux-plugins/tmux-pain-control\n"
                "run 'touch ~/ran-line'\n"
                "new-session -d 'touch ~/ran-session'\n"
                "set-hook -g after-bind-key { run 'touch ~/ran-hook' }\n"
                "set -g after-set-option { run 'touch ~/ran-option' }\n"
                "if 'tmux has-session' { bind Y killp } { bind Y lastp ; run 'touch ~/ran' }\n"
                "run ~/.tmux/plugins/tpm/tpm\n",
                "--yes",
            )
            assert subprocess.check_output([*theirs, "list-keys", ";", "show", "-g"]) == before
        finally:
            subprocess.run([*theirs, "kill-server"], check=True)
    keymap = load_settings(termdeck.paths).keymap
    assert [keymap.action("deck", key) for key in "_YG"] == ["split-down", "last-pane", None]
    assert list(home.glob("ran*")) == [] and "ran-line" in report
    servers = [one for one in termdeck.processes() if one.name().startswith("tmux")]
    assert psutil.wait_procs(servers, timeout=30)[1] == []


WAYS = {
    "bind -n S-Left prev": ("direct", "shift+left", "previous-tab"),
    "bind C-b last": ("deck", "ctrl+b", "last-tab"),
    "bind a send-prefix": ("deck", "a", "send-prefix"),
    "bind '\\' splitw -fhb": ("deck", "\\", "split-left"),
    "bind \\; selectp -t :.-": ("deck", ";", "previous-pane"),
    "bind '{' { swap-window -t -1 ; select-window -t -1 }": ("deck", "{", "move-tab-left"),
    "bind -N 'a note' é kill-pane": ("deck", "é", "close"),
    "bind -n F1 selectw -t :=0": ("direct", "f1", "tab-1"),
    "bind -n M-3 selectw -t 3": ("direct", "alt+3", "tab-3"),
    "bind BTab switchc -n": ("deck", "shift+tab", "next-project"),
    "bind = select-layout tiled": ("deck", "=", "even-grid"),
    "bind A command-prompt -I '#W' 'rename-window \"%%\"'": ("deck", "A", "rename-tab"),
    "bind f run 'tmux neww tmux-sessionizer'": ("deck", "f", "switch-project"),
    "bind C-r run 'tmux source ~/.tmux.conf && echo ok'": ("deck", "ctrl+r", "reload-config"),
    "bind y run 'tmux popup -E -d #{pane_current_path} tig'": ("deck", "y", "command-tig"),
    "bind i neww -n notes -c ~/notes vim todo": ("deck", "i", "command-notes"),
    "bind -n C-k send -R \\; clear-history": ("direct", "ctrl+k", "command-clear"),
    "bind -n M-h if -F '#{pane_at_left}' '' 'selectp -L'": ("direct", "alt+h", "focus-left"),
    "bind -n M-j if -F '#{@pane-is-vim}' 'send M-j' 'selectp -D'": (
        "direct",
        "alt+j",
        "focus-down",
    ),
    'bind -n M-k run "(echo #{pane_current_command} | grep -iq vim && tmux send-keys M-k) '
    '|| tmux select-pane -U"': ("direct", "alt+k", "focus-up"),
    "bind -T copy-mode C-o send -X other-end": ("scrollback-emacs", "ctrl+o", "other-end"),
    "bind -n S-Enter send Escape '[13;2u'": ("direct", "shift+enter", None),
    "bind o run ''": ("deck", "o", "next-pane"),
    "bind v selectl main-vertical": ("deck", "v", "main-left"),
    "unbind :": ("deck", ":", "palette"),
    "unbind z": ("deck", "z", None),
    "unbind s": ("deck", "s", "sidebar"),
    "bind -n x kill-pane": ("direct", "x", None),
    "bind -n M-o switch-client -T other": ("direct", "alt+o", None),
    "bind -n KP1 next": ("direct", "1", None),
}


@pytest.mark.slow
def test_the_ways_in_which_people_bind_keys(termdeck, imported):
    (Path.home() / "more.conf").write_bytes("\r\n".join(WAYS).encode("utf-8-sig"))
    text = "set -g mode-keys emacs\nset -g mouse off\nsource ~/m*.conf\nsource ~/.tmux.conf\n"
    report = imported(text, "--yes")
    settings = load_settings(termdeck.paths)
    keymap = settings.keymap
    assert {
        line: (
            table,
            key,
            keymap.direct.get(key) if table == "direct" else keymap.action(table, key),
        )
        for line, (table, key, _) in WAYS.items()
    } == WAYS
    assert keymap.passthrough == dict.fromkeys(("alt+j",), ("vim", "nvim")) | {
        "alt+k": ("vim", "nvim", "lvim")
    }
    assert settings[General].commands["notes"].run.endswith("/notes && vim todo")
    assert keymap.keys("deck", "inbox") == ("ctrl+a",)
    assert termdeck.json("config", "get", "terminal.mouse") is False
    for cause in ("it includes itself", "could not be typed", "no key tables", "no such key"):
        assert cause in report
    assert "has all of this already" in imported(text, "--yes")


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_folder_reaches_a_shell_line_as_one_word(tmp_path, quote):
    folder = tmp_path / "it's $(a) folder"
    folder.mkdir()
    format = f"{quote}#{{pane_current_path}}"
    line = rewritten(f"printf '<%s>' {format}{quote} {format}/x{quote}")
    said = subprocess.check_output(line, shell=True, cwd=folder, text=True)
    assert said == f"<{folder}><{folder}/x>"


def test_what_cannot_be_read_is_named_and_changes_nothing(termdeck, imported, tmp_path):
    assert ".tmux.conf: line 2: unknown command: bnid" in imported("\nbnid x", "--yes", status=1)
    assert "line 1: syntax error" in imported("} ; run 'touch ~/ran' ; if 0 {", "--yes", status=1)
    assert "no such file" in imported("", "--file", "absent", "--yes", status=1)
    (tmp_path / "git").symlink_to(shutil.which("git"))
    lacking = termdeck.run("config", "import-tmux", env={"PATH": str(tmp_path)}, status=1)
    assert "tmux is not installed" in lacking.stderr
    assert not termdeck.paths.config_file.exists() and not (Path.home() / "ran").exists()


def test_a_typed_line_an_edge_and_a_segment_that_may_fail(termdeck, imported):
    imported(
        "bind T { new-window -c /tmp; send-keys 'echo typed-$((6*7))' Enter }\n"
        "bind h if -F '#{pane_at_left}' '' 'select-pane -L'\n"
        "set -g status-right '#(cd #{pane_current_path}; git branch --show-current)'\n",
        "--yes",
    )
    table = tomllib.loads(termdeck.paths.config_file.read_text())
    assert table["keys"]["wrap"] is False
    segment = table["status"]["commands"]["git"]["run"]
    assert subprocess.run(["sh", "-c", segment], cwd="/", capture_output=True).returncode == 0
    shell = termdeck.call("command run", name="echo")
    termdeck.see(shell, "typed-42")
    termdeck.call("send", session=shell, text="echo in-$PWD", enter=True)
    termdeck.see(shell, "in-/tmp")
