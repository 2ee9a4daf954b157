import asyncio
import shutil
import time

import pytest

from termdeck.terminal.snapshot import encode_snapshot, restore_terminal
from termdeck.terminal.style import REVERSE, look_of
from tests.terminal.hosted import Hosted
from tests.ui.copying.copy_mode import CopyMode, terminal_with

CODE = ["def f(a, 漢字):", '    g("x y", [1,', "        2])", "", "end"]


def after(terminal, *keys, copy_keys="vi"):
    async def run():
        async with CopyMode(terminal, copy_keys) as mode:
            await mode.press(*keys)
            return mode

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("keys", "copy"),
    [
        ('gjvi"y', "x y"),
        ("gjf1vi[y", "1,\n        2"),
        ("gjfxva(y", '("x y", [1,\n        2])'),
        ("gwD", "f(a, 漢字):"),
        ("g2Y", "\n".join(CODE[:2])),
        ("gwmG'vey", "f("),
        ("gf漢\x16jy", '漢\ny"'),
        ("g2}y", "end"),
        ("gw\x16jj$y", 'f(a, 漢字):\ng("x y", [1,\n    2])'),
        ("/[[:digit:]]]\rD", "2])"),
        ("gf漢v#y", "def f(a, 漢字):"),
    ],
)
def test_copies(keys, copy):
    mode = after(terminal_with(CODE), *keys)
    assert (mode.copies, mode.errors) == ([copy], [])


@pytest.mark.parametrize(
    ("keys", "copy"),
    [
        ("alt+< ctrl+space alt+f alt+w", "def"),
        ("alt+< ctrl+e ctrl+space alt+3 ctrl+b ctrl+w", "字):"),
        ("alt+< ctrl+e ctrl+f alt+m ctrl+k", 'g("x y", [1,'),
        ("alt+< R ctrl+n ctrl+f ctrl+f ctrl+f ctrl+f ctrl+f enter", "def f\n    g"),
        ("alt+< ctrl+s , ctrl+s enter ctrl+k", ", [1,"),
    ],
)
def test_emacs_keys_stand_between_characters(keys, copy):
    mode = after(terminal_with(CODE), *keys.split(), copy_keys="emacs")
    assert (mode.copies, mode.errors) == ([copy], [])


def test_matches_are_marked_as_they_are_typed_and_esc_goes_back():
    def reversed_text(rows):
        cells = (pair for row in rows[1:-1] for pair in zip(row.cells, row.styles, strict=True))
        return "".join(cell for cell, style in cells if REVERSE in look_of(style).flags)

    async def run():
        async with CopyMode(terminal_with(["", "a" * 28 + "漢x1 x2", "x"], 30)) as mode:
            await mode.press(*r"?漢?x\d")
            mode.rows()
            await mode.settle()
            assert reversed_text(mode.rows()) == "漢x1x2"
            assert mode.view.viewport.at == (2, 3)
            await mode.press("esc")
            assert (reversed_text(mode.rows()), mode.view.viewport.at) == ("", (3, 1))

    asyncio.run(run())


def test_a_wrong_pattern_says_why():
    (error,) = after(terminal_with(CODE), *"/f(a\r").errors
    assert "`f(a` is no regular expression: missing ), unterminated subpattern" in error


def test_a_pattern_that_runs_away_is_stopped_without_the_loop():
    before = time.process_time()
    mode = after(terminal_with(["a" * 60 + "b", "next"]), *"/(a+)+$\r", *"/next\ry")
    assert ["was stopped after 1 s" in error for error in mode.errors] == [True]
    assert mode.copies == ["next"]
    assert time.process_time() - before < 1  # That second was not spent in this process.


def prompts_upwards(terminal, count):
    return [
        after(terminal, str(n), "[", "y").copies[0].split(" ", 1)[1] for n in range(1, count + 1)
    ]


@pytest.mark.parametrize("shell", ["bash --norc", "zsh -f", "fish", "sh"])
def test_prompts_of_plain_shells_are_found_after_scrolling_reflow_and_a_restore(shell, tmp_path):
    command = shell.split()
    if command == ["fish"]:
        command += ["-C", "function fish_prompt; printf 'ready> '; end"]
    assert shutil.which(command[0])
    typed = ["seq 3000", f"echo {'long ' * 12}end", "seq 7001 7100"]
    with Hosted(command, 40, 10, cwd=tmp_path, PS1="ready> ", HOME=str(tmp_path)) as hosted:

        def waits():
            rows = hosted.terminal.text_rows()
            return rows[hosted.terminal.screen.cursor.y] == "ready>"

        for line, output in zip(
            typed, ("3000\nready>", "end\nready>", "7100\nready>"), strict=True
        ):
            hosted.wait_for(waits)
            hosted.press(*("space" if char == " " else char for char in line), "enter")
            hosted.wait_for(output)
        terminal = hosted.terminal
    for columns in (40, 17, 100):
        terminal.resize(columns, 10)
        terminal = restore_terminal(encode_snapshot(terminal.snapshot()), 10_000)
        found = prompts_upwards(terminal, 3)
        assert [one[:9] for one in found] == [one[:9] for one in reversed(typed)]
    assert after(terminal, *"9[[").errors == ["there is no shell prompt above"]
    assert after(terminal, *"9[2]y").copies == ["ready> seq 7001 7100"]


def test_a_prompt_of_two_lines_has_the_one_mark_that_its_shell_gives_it():
    prompt = "\x1b]133;A\a\r\nin {0}\r\n❯ \x1b[?2004h\x1b]133;B\acommand\x1b[?2004l\r\noutput"
    terminal = terminal_with([prompt.format(folder) for folder in ("one", "two", "three")])
    assert prompts_upwards(terminal, 3) == ["three", "two", "one"]


def test_keys_typed_ahead_of_a_slow_move_go_to_the_dialog_that_it_opens():
    mode = after(terminal_with(CODE), *"gV!sort")
    assert [view.field.text for view in mode.views[1:]] == ["sort"]
