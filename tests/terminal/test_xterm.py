"""Text, colours, attributes and cursor, held to xterm.js's."""

import base64
import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from termdeck.terminal import overdraw
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.events import Mouse
from termdeck.terminal.modes import AUTOWRAP, INSERT, ORIGIN
from termdeck.terminal.style import link_of, look_of
from tests.terminal import samples
from tests.terminal.hosted import Hosted

pytestmark = pytest.mark.xterm

PACKAGES = ["@xterm/headless@6.0.0", "@xterm/addon-unicode11@0.9.0"]
PREFIX = Path.home() / ".cache/termdeck-tests/xterm-6.0.0"


@pytest.fixture(scope="module")
def xterm():
    modules = PREFIX / "node_modules"
    if not all((modules / package.rpartition("@")[0]).exists() for package in PACKAGES):
        PREFIX.mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", PREFIX, *PACKAGES]
        subprocess.run(install, check=True)

    def screens(runs):
        request = [
            {"columns": c, "lines": n, "pieces": [base64.b64encode(p).decode() for p in pieces]}
            for c, n, pieces in runs
        ]
        script = Path(__file__).with_name("xterm_dump.js")
        env = os.environ | {"NODE_PATH": str(modules)}
        answer = subprocess.check_output(
            ["node", script], input=json.dumps(request).encode(), env=env
        )
        return json.loads(answer)

    return screens


def describe(cell, style):
    look, linked = look_of(style), bool(link_of(style))
    underline = 0 if linked else look.underline
    colours = look.foreground, look.background, look.underline_colour if underline else None
    foreground, background, line = (list(c) if isinstance(c, tuple) else c for c in colours)
    return [cell, foreground, background, sorted(look.flags), underline, line, linked]


def differences(terminal, theirs, blanks):
    screen = terminal.screen
    if [screen.cursor.x, screen.cursor.y] != theirs["cursor"]:
        yield "cursor", (screen.cursor.x, screen.cursor.y), theirs["cursor"]
    if screen.alternate != theirs["alternate"]:
        yield "alternate", screen.alternate
    for y, their_row in enumerate(theirs["rows"]):
        row = terminal.line(terminal.top_line + y)
        for x, their_cell in enumerate(their_row):
            ours = (
                describe(row.cells[x], row.styles[x]) if x < len(row.cells) else describe(" ", "")
            )
            if ours != their_cell and (blanks or not ours[0] == their_cell[0] == " "):
                yield (x, y), ours, their_cell


def compare(xterm, runs, blanks=True):
    for (columns, lines, pieces), screens in zip(runs, xterm(runs), strict=True):
        terminal = Terminal(columns, lines)
        for number, (piece, theirs) in enumerate(zip(pieces, screens, strict=True)):
            terminal.feed(piece)
            found = list(differences(terminal, theirs, blanks))[:3]
            assert not found, b"".join(pieces[: number + 1])[-600:]


def grouped(output, count):
    size = -(-len(output) // count)
    return [b"".join(output[at : at + size]) for at in range(0, len(output), size)]


@pytest.mark.parametrize("path", samples.RECORDINGS, ids=lambda path: path.stem)
def test_agent_recording(xterm, path):
    columns, lines, output = samples.recording(path)
    # After a change of style, xterm.js gives a zero-width space a cell. It should take none.
    output = [piece.replace("m\u200b".encode(), b"m") for piece in output]
    compare(xterm, [(columns, lines, grouped(output, 12))])


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "sample.py"
    lines = (
        f'def f{n}(a):\t# 日本語 é {"long " * (n % 30)}\n    return "v{n}"\n' for n in range(200)
    )
    path.write_text("".join(lines))
    return path


def compare_hosted(xterm, program):
    compare(xterm, [(100, 30, grouped(program.output, 40))])


def test_vim(xterm, source):
    settings = "syntax on | set number cursorline mouse=a | colorscheme blue"
    with Hosted(["vim", "-u", "NONE", "-i", "NONE", "-Nn", "-c", settings, source]) as vim:
        vim.wait_for("v3")
        vim.press("ctrl+f", "ctrl+e", "ctrl+e", "ctrl+y", *"/v90", "enter")
        vim.wait_for("v90")
        vim.press(*"ddOnew 語", "esc", *":set termguicolors | vsplit", "enter", "G")
        vim.wait_for("v199")
        vim.send(Mouse("press", 1, 60, 3))
        vim.send(Mouse("release", 1, 60, 3))
        vim.press(*":echo 'window' winnr()", "enter")
        vim.wait_for("window 2")
        compare_hosted(xterm, vim)


def test_less(xterm, source):
    with Hosted(["less", "-N", source], LESSHISTFILE="-") as less:
        less.wait_for("v3")
        less.press("space", "down", "up", "up", *"/f120", "enter")
        less.wait_for("v121")
        less.press("b", "G")
        less.wait_for("(END)")
        compare_hosted(xterm, less)


def test_htop(xterm):
    with Hosted(["htop", "--readonly", "-d", "1", "-p", str(os.getpid())]) as htop:
        htop.wait_for("Tasks")
        htop.press("down", "down", "f5", "f2")
        htop.wait_for("Display options")
        htop.press("esc", "f1")
        htop.wait_for("GNU GPL")
        compare_hosted(xterm, htop)


def test_nested_tmux(xterm, source, tmp_path):
    tmux = ["tmux", "-u", "-f", tmp_path / "conf", "-S", tmp_path / "socket"]
    # Otherwise tmux takes keys that come this quickly for a paste.
    (tmp_path / "conf").write_text("set -g assume-paste-time 0")
    with Hosted([*tmux, "new", "sh"], cwd=tmp_path, SHELL="/bin/sh") as nested:
        try:
            nested.wait_for("0:")
            nested.press(*"cat sample.py", "enter")
            nested.wait_for("v199")
            nested.press("ctrl+b", "%")
            nested.wait_for("│")
            nested.press(*"ls --color -l; seq 300", "enter")
            nested.wait_for("│300")
            nested.press("ctrl+b", "[")
            nested.wait_for("[0/")
            nested.press("pageup", "pageup")
            nested.wait_for("│240")
            compare_hosted(xterm, nested)
        finally:
            subprocess.run([*tmux, "kill-server"], check=False)


def random_piece(rng, wide):
    kind = rng.random()
    if kind < 0.35:
        return rng.choice(samples.WORDS + samples.WIDE * wide)
    if kind < 0.5:
        return samples.sgr(rng)
    if kind < 0.8:
        return samples.csi(rng)
    return rng.choice(samples.CONTROLS if kind < 0.92 else samples.STATEFUL)


def underline(style):
    return look_of(style).underline, look_of(style).underline_colour, link_of(style)


def disputed(piece, previous, screen):
    """Whether terminals differ here, and termdeck sides against xterm.js. See docs/terminal.md."""
    final = piece[-1] if piece.startswith("\x1b[") else None
    corner = screen.cursor.x >= screen.columns - 1 and screen.cursor.y == screen.lines - 1
    wide = piece in samples.WIDE or any("" in row.cells for row in screen.frozen())
    own_stops = screen.tabstops != set(range(8, screen.columns, 8))
    restores = piece in ("\x1b8", "\x1b[?1049l")
    saved = (screen.page if piece == "\x1b8" else screen.main_page).saved
    reasons = {
        "it throws": piece == "\x1b[1J" and corner,
        "it repeats nothing after a control": final == "b" and previous[:1] < " ",
        "it repeats without limit": final == "b" and int(piece[2:-1] or 0) > screen.columns,
        "SD ignores the background": final == "T" and look_of(screen.pen).background is not None,
        "DECALN takes the style": piece == "\x1b#8" and screen.pen,
        "it leaves half characters": wide and (final in ("@", "P") or INSERT in screen.mode),
        "it keeps half characters unwrapped": wide and AUTOWRAP not in screen.mode,
        "each screen has its own margins and stops": piece[:-1] in ("\x1b[?47", "\x1b[?1049")
        and (screen.margins or own_stops),
        "it adds the top margin again": final in tuple("ABCDEFGade`")
        and screen.top
        and ORIGIN in screen.mode,
        "its saved cursor scrolls": restores and screen.history.end,
        "it saves no shift or underline": restores
        and (screen.charset, underline(screen.pen)) != (saved.charset, underline(saved.pen)),
    }
    return any(reasons.values())


def random_run(rng, wide):
    terminal = Terminal(rng.choice([7, 20]), 6)
    pieces = []
    for _ in range(70):
        piece = random_piece(rng, wide)
        if not disputed(piece, b"".join(pieces[-1:]).decode(), terminal.screen):
            pieces.append(piece.encode())
            terminal.feed(pieces[-1])
    return terminal.screen.columns, 6, pieces


@pytest.mark.parametrize("seed", range(10))
def test_random_sequences(xterm, seed):
    rng = random.Random(seed)
    wide = seed % 2
    # xterm.js gives the current style to the blank that is left of a wide character.
    compare(xterm, [random_run(rng, wide) for _ in range(30)], blanks=not wide)


@pytest.mark.parametrize("seed", range(2))
def test_runs_that_are_drawn_over(xterm, seed, monkeypatch):
    monkeypatch.setattr(overdraw, "LEAST_LENGTH", 0)
    rng = random.Random(seed)
    sizes = [(rng.choice([7, 20, 41]), rng.choice([2, 6])) for _ in range(30)]
    cases = [(*size, [samples.runs(rng, *size, 80, [0]) for _ in range(4)]) for size in sizes]
    compare(xterm, cases, blanks=False)


def test_lines_that_scroll_straight_off(xterm):
    rng = random.Random(0)

    def line():
        return "".join(rng.choices([*samples.WORDS, samples.sgr(rng), "\t", "\x1b[K"], k=5))

    floods = ["".join(f"{line()}\r\n" for _ in range(900)).encode() for _ in range(3)]
    compare(xterm, [(41, 6, floods)])
