"""The fast paths, splits and snapshots all give what plain parsing of the whole gives."""

import re
from itertools import count, islice, pairwise

import pytest
from wcwidth import wcswidth

from termdeck.terminal import deferral, overdraw
from termdeck.terminal.colours import Depth
from termdeck.terminal.effects import Bell, ProgramReport, QueryReply, Title
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.jump import RawLines
from termdeck.terminal.painter import Painter
from termdeck.terminal.parser import Splitter, run
from termdeck.terminal.snapshot import encode_snapshot, restore_terminal
from tests.harness.fuzzing import seeded_cases
from tests.terminal import samples
from tests.terminal.samples import (
    DRAWING,
    RARE,
    all_rows,
    anything,
    csi,
    flood,
    mixed,
    observed,
    pieces,
    runs,
    seeded,
    styled_text,
    trimmed,
)


def plainly(columns, lines, data, scrollback=10_000):
    terminal = Terminal(columns, lines, scrollback)
    run(terminal.screen, Splitter().whole(data))
    return terminal


@seeded_cases(40)
def test_any_split_gives_the_same_screen_and_effects(seed):
    rng, columns, lines = seeded(seed)
    data = mixed(rng, 120)
    whole, split = Terminal(columns, lines), Terminal(columns, lines)
    effects = [
        each for piece in pieces(rng, data, rng.choice([1, 9])) for each in split.feed(piece)
    ]
    assert effects == whole.feed(data)
    assert observed(split) == observed(whole)


@seeded_cases(8)
def test_jump_scroll_equals_parsing_everything(seed):
    rng, columns, lines = seeded(seed)
    columns = max(columns, 7 if seed % 8 else 1)
    scrollback = rng.choice([0, 300, 100_000])
    data = mixed(rng, rng.choice([0, 8])) + flood(rng, 1500) + anything(rng, 4)
    fast = Terminal(columns, lines, scrollback)
    for piece in pieces(rng, data, rng.choice([3000, 30_000])):
        fast.feed(piece)
        if rng.random() < 0.1:
            fast = restore_terminal(encode_snapshot(fast.snapshot()), scrollback)
        if rng.random() < 0.05:
            fast.rows()
    plain = plainly(columns, lines, data, scrollback)
    assert observed(fast) == observed(plain)
    if scrollback > 300:
        assert fast.top_line == plain.top_line
        for terminal in fast, plain:
            terminal.resize(columns + 5, lines)
        assert all_rows(fast) == all_rows(plain)


def test_a_flood_is_stored_unparsed():
    terminal = Terminal(80, 24)
    terminal.feed("\x1b[31m\x1b[Kfile\x1b[m\t日本語 10%\r100%\r\n".encode() * 3000)
    assert sum(b.weight for b in terminal.snapshot().blocks if isinstance(b, RawLines)) > 2900


@seeded_cases(40)
def test_drawing_in_batches_equals_parsing_everything(seed, monkeypatch):
    rng, columns, lines = seeded(seed)
    monkeypatch.setattr(deferral, "STEP_LENGTH", rng.choice([1, 50]))
    moves = [csi(rng, "ABCDEFGHKXdf") for _ in range(20)]
    parts = [*moves, *DRAWING, *RARE, *(styled_text(rng) for _ in range(40))]
    fast, plain = Terminal(columns, lines), Terminal(columns, lines)
    for _ in range(6):
        data = mixed(rng, 5) + "".join(rng.choices(parts, k=60)).encode() + b"\x1b\\"
        effects = []
        for piece in pieces(rng, data, 300):
            effects += fast.feed(piece)
            list(islice(fast.catching_up(), rng.randrange(3)))
        frame_is_open = bool(fast.open_frame)
        run(plain.screen, Splitter().whole(data))
        assert frame_is_open == bool(plain.screen.held)
        assert observed(fast) == observed(plain)
        assert without_bells(effects) == without_bells(plain.screen.effects)
        assert (Bell() in effects) == (Bell() in plain.screen.effects)
        plain.screen.effects.clear()


def without_bells(effects):
    """Two bells ring as one if they come in the same read."""
    return [effect for effect in effects if effect != Bell()]


@seeded_cases(60)
def test_leaving_out_what_is_drawn_over_equals_drawing_it(seed, monkeypatch):
    # The fewer the runs, the more of the screen shows what was left out wrongly.
    monkeypatch.setattr(overdraw, "LEAST_LENGTH", 0)
    rng, columns, lines = seeded(seed)
    monkeypatch.setattr(overdraw, "STEP_LENGTH", rng.choice([1, 200, 10_000]))
    data = mixed(rng, 10) + rng.choice([b"\x1b[?7h", b"\x1b[?7l"])
    fast, plain = Terminal(columns, lines), Terminal(columns, lines)
    for _ in range(8):
        data += runs(rng, columns, lines, rng.choice([10, 40, 200]))
        effects = fast.feed(data)
        run(plain.screen, data)
        assert observed(fast) == observed(plain)
        assert effects == plain.screen.effects
        plain.screen.effects.clear()
        data = rng.choice([b"", styled_text(rng, 12).encode()])


@pytest.mark.parametrize(
    ("before", "batch", "row"),
    [
        ("", "\x1b[1;1H👨\u200d\x1b[1;3H👩\x1b[1;3Hab", "👨\u200d👩ab"),
        ("👨\u200d", "\x1b[1;3H👩\x1b[1;3Hab", "👨\u200d👩ab"),
        ("e", "\x1b[1;2H\u0301\x1b[1;2Hx", "e\u0301x"),
        ("abc", "\x1b[1;5Hxy\x1b[1;2H\x1b[1K", "  c xy"),
    ],
)
def test_a_run_that_reaches_to_its_left_is_not_left_out(before, batch, row, monkeypatch):
    monkeypatch.setattr(overdraw, "LEAST_LENGTH", 0)
    terminal = Terminal(10, 1)
    terminal.feed(before.encode())
    terminal.feed(b"\x1b[m" * 20 + batch.encode())
    assert terminal.text_rows() == [row]


@pytest.mark.parametrize("agent", ["codex", "opencode", "pi"])
def test_most_of_a_hidden_agents_output_is_never_drawn(agent, mocker):
    draw = mocker.spy(deferral, "run_text")
    columns, lines, output = samples.recording(samples.FOLDER / f"{agent}-varied.cast")
    terminal = Terminal(columns, lines)
    for piece in output:
        terminal.feed(piece)
    terminal.rows()
    assert 0 < sum(len(call.args[1]) for call in draw.call_args_list) < sum(map(len, output)) / 2


def test_catching_up_in_steps_ends_though_a_flood_goes_on():
    terminal, flood = Terminal(80, 24), b"\x1b[3;5H\x1b[1mword" * 10_000
    terminal.feed(flood)
    steps = [terminal.feed(flood) for _ in islice(terminal.catching_up(), 100)]
    assert 1 < len(steps) < 100


def test_less_may_wait_of_output_that_is_slow_to_draw(mocker):
    def room_after(seconds_a_step):
        mocker.patch.object(deferral, "time").thread_time.side_effect = count(0, seconds_a_step)
        terminal = Terminal(80, 24)
        while terminal.room:
            terminal.feed(b"\x1b[G\x1b[1mword" * 500)
        terminal.rows()
        return terminal.room

    assert 0 < room_after(0.01) < room_after(0.001) / 5


def test_replies_reports_and_modes_do_not_wait_for_a_look(mocker):
    draw = mocker.spy(deferral, "run_text")
    terminal, drawing = Terminal(80, 24), b"\x1b[3;5H\x1b[1mword" * 20
    effects = terminal.feed(drawing + b"\x1b]7501;state=working\a\x1b]0;busy\a" + drawing)
    assert effects == [ProgramReport("working"), Title("busy")]
    assert not any("word" in call.args[1] for call in draw.call_args_list)
    assert terminal.feed(b"\x1b[6n" + drawing) == [QueryReply(b"\x1b[3;9R")]
    assert terminal.feed(b"\x1b[?2004h" + drawing + b"\a") == [Bell()]
    assert terminal.screen.bracketed_paste


@seeded_cases(20)
def test_a_snapshot_at_any_byte_plus_the_rest_equals_the_whole(seed):
    rng, columns, lines = seeded(seed)
    data = mixed(rng, 100)
    whole, resumed = Terminal(columns, lines), Terminal(columns, lines)
    effects = []
    for piece in pieces(rng, data, 60):
        effects += resumed.feed(piece)
        snapshot = resumed.snapshot()
        resumed.feed(b"\x1bc later output must not reach the snapshot")
        resumed = restore_terminal(encode_snapshot(snapshot), 10_000)
    assert effects == whole.feed(data)
    assert observed(resumed) == observed(whole)
    assert resumed.top_line == whole.top_line


@seeded_cases(26)
def test_output_and_resizes_keep_the_screen_sound(seed):
    rng, columns, lines = seeded(seed)
    terminal = Terminal(columns, lines, rng.choice([5, 1000]))
    for _ in range(12):
        terminal.feed(mixed(rng, 25))
        columns, lines = rng.choice([1, 2, 3, 8, 30]), rng.choice([1, 2, 6])
        terminal.resize(columns, lines)
        cursor = terminal.screen.cursor
        assert 0 <= cursor.x <= columns and 0 <= cursor.y < lines
        assert len(terminal.rows()) == lines
    for row in all_rows(terminal):
        assert len(row.cells) == len(row.styles) <= max(2, columns)
        assert row.cells[:1] != ("",)
        for cell, following in pairwise([*row.cells, " "]):
            assert (following == "") == (wcswidth(cell) > 1)
    for block in terminal.snapshot().blocks:
        assert block.height(columns) == len(block.rows(columns))


@seeded_cases(10)
def test_a_restored_terminal_goes_on_like_the_first_through_resizes(seed):
    rng, columns, lines = seeded(seed)
    first, restored = Terminal(columns, lines), Terminal(columns, lines)
    for _ in range(8):
        data = mixed(rng, 20) + (flood(rng, 300) if rng.random() < 0.1 else b"")
        size = rng.choice([2, 3, 8, 30]), rng.choice([1, 2, 6])
        for terminal in first, restored:
            terminal.feed(data)
            terminal.resize(*size)
        restored = restore_terminal(encode_snapshot(restored.snapshot()), 10_000)
    assert observed(restored) == observed(first)


@seeded_cases(13)
def test_no_output_reaches_the_users_terminal_or_the_programs_input_as_a_command(seed):
    rng = seeded(seed)[0]
    terminal = Terminal(60, 8)
    effects = terminal.feed(samples.wild(rng, 300))
    drawing = re.compile(r"\x1b\[[\d;:]*[mXG]|\x1b]8;[!-~]*\x1b\\")
    for row in all_rows(terminal):
        painted = Painter(rng.choice(list(Depth))).paint(row, 0, 60).decode()
        assert not re.search(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e]", drawing.sub("", painted))
    for effect in effects:
        if isinstance(effect, QueryReply):
            assert re.fullmatch(rb"(\x1b[\[\]P\\][ -~]*\a?)+", effect.data)


@pytest.mark.parametrize("path", samples.RECORDINGS, ids=lambda path: path.stem)
def test_a_recording_gives_the_same_in_batches(path):
    columns, lines, output = samples.recording(path)
    plain, batched, splitter = Terminal(columns, lines), Terminal(columns, lines), Splitter()
    for piece in pieces(seeded(0)[0], b"".join(output), 90_000):
        run(plain.screen, splitter.whole(piece))
        batched.feed(piece)
        assert [*trimmed(batched.rows())] == [*trimmed(plain.rows())]
    assert observed(batched) == observed(plain)
