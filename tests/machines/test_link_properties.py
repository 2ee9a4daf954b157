"""A screen arrives as it is, and nothing that arrives can do more than end the link."""

import asyncio
import json
import random
from contextlib import suppress
from dataclasses import fields

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from termdeck.core import wire
from termdeck.machines import screen_sender
from termdeck.machines.remote_terminal import RemoteTerminal, ScreenState
from termdeck.machines.rows import decode_row, encode_row
from termdeck.machines.screen_sender import ScreenSender
from termdeck.machines.streams import StreamReader, StreamWriter
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.keyboard import encode_input, key_named
from termdeck.terminal.rows import make_row
from termdeck.terminal.widths import to_cells
from tests.harness.fuzzing import seeded_cases
from tests.terminal.samples import all_rows, anything, flood, runs, seeded


def looks(terminal):
    rows = [(row.cells, row.styles, row.wrapped, row.prompt) for row in all_rows(terminal)]
    keys = [encode_input(key_named(name), terminal.screen) for name in ("up", "ctrl+enter")]
    return rows, terminal.first_line, terminal.shown_cursor(), keys, terminal.screen.mouse_tracking


@seeded_cases(25)
def test_the_rows_and_the_scrollback_arrive_as_they_are(seed, monkeypatch):
    monkeypatch.setattr(screen_sender, "_CALM_SECONDS", 0)
    monkeypatch.setattr(screen_sender, "_FRAME_SECONDS", 0)
    monkeypatch.setattr(screen_sender, "_BYTES_A_SECOND", 1e12)
    rng, columns, lines = seeded(seed)
    there, here = Terminal(max(2, columns), lines, 1000), RemoteTerminal(1000, lambda: None)
    undrawn = []

    def send(frame):
        undrawn.append(json.dumps(frame))
        here.apply(json.loads(undrawn[-1]))
        return len(undrawn[-1])

    async def play():
        sender = ScreenSender(lambda: there, send)
        sender.send_history()
        for _ in range(12):
            output = [anything(rng, 30), flood(rng, rng.choice([5, 400])), runs(rng, 7, 5, 20)]
            there.feed(rng.choice(output))
            if rng.random() < 0.2:
                there.resize(rng.randint(2, 60), rng.randint(1, 12))
            there.end_synchronized()
            sender.changed()
            while rng.random() < 0.5:
                await draw(sender)
        while await draw(sender):
            pass

    async def draw(sender):
        frames = len(undrawn)
        undrawn.clear()
        sender.drawn(frames)
        for _ in range(4):
            await asyncio.sleep(0)
        return undrawn

    asyncio.run(play())
    assert looks(here) == looks(there)


def test_cells_that_were_drawn_apart_stay_apart():
    cells = ["🇩", "", "🇩🇪", "", "─\u200d", "│"]
    row = make_row(cells, [""] * len(cells), False, False)
    assert decode_row(encode_row(row), 20).cells == row.cells


TEXT = st.text(st.characters() | st.sampled_from("\x1b\x9b\ud800\u202e漢\u0301;m 1"), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 30) | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=5),
    max_leaves=12,
)
ROW = st.lists(TEXT, min_size=1, max_size=7)
FRAMES = st.fixed_dictionaries(
    {},
    optional={one.name: st.integers(0, 30) | VALUES for one in fields(ScreenState)}
    | {
        "rows": st.lists(st.tuples(st.integers(0, 3), ROW | st.integers(0, 30)), max_size=3),
        "history": st.tuples(st.integers(0, 30), st.lists(ROW, max_size=3)),
    },
)


@pytest.mark.fuzz
@example([{"rows": [(0, ["", "", "00"])]}, {"columns": 1}])
@given(st.lists(FRAMES, max_size=4))
def test_any_frames_give_rows_that_are_only_text(frames):
    terminal = RemoteTerminal(20, lambda: None)
    for frame in frames:
        with suppress(wire.WireError):
            terminal.apply(json.loads(json.dumps(frame)))
    assert len(terminal.rows()) == terminal.screen.lines == len(terminal.text_rows())
    for row in all_rows(terminal):
        assert len(row.cells) <= terminal.screen.columns
        assert all(to_cells(cell)[:1] == [cell] for cell in filter(None, row.cells))
        assert all(style.isascii() and style.isprintable() for style in row.styles)


@seeded_cases(5)
def test_each_streams_messages_arrive_whole_and_in_order(seed):
    rng, pipe = random.Random(seed), bytearray()
    sent = [(rng.randrange(3), {"text": "é" * rng.choice([0, 9, 2731, 30_000])}) for _ in range(20)]

    async def send():
        writer = StreamWriter(pipe.extend, lambda: asyncio.sleep(0))
        for stream, message in sent:
            writer.send(stream, message)
        writer.send(7, {"key": "x"})
        for stream in range(3):
            await writer.sent(stream)

    asyncio.run(send())
    reader = StreamReader(lambda _: wire.MAX_PAYLOAD)
    got = list(filter(None, (reader.take(*one) for one in wire.FrameReader().feed(bytes(pipe)))))
    assert sorted(got, key=lambda one: one[0])[:-1] == sorted(sent, key=lambda one: one[0])
    long_ones = [n for n, (_, message) in enumerate(got) if len(message.get("text", "")) > 9999]
    assert got.index((7, {"key": "x"})) < min(long_ones, default=len(got))
