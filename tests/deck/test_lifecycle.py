"""The table of moves, and whole lives against a real keeper."""

import ast
import asyncio
import os
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

import termdeck as package
from termdeck.agents.launch import Launch
from termdeck.config.settings import load_settings
from termdeck.core.errors import TermdeckError
from termdeck.core.session import EndReason, State
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.moves import Move, advance
from termdeck.deck.output import Output
from termdeck.deck.port_blocks import PortBlocks
from termdeck.deck.programs import Programs
from termdeck.deck.restore.quitting import Quitting
from termdeck.deck.session import Stage
from termdeck.deck.session_events import Closed, Ended, Started
from termdeck.deck.snapshots import Snapshots
from termdeck.deck.worktrees import Setups
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.sessions import load_sessions

TABLE = """
          restart  start     attach   sleep   end    close   reopen
pending   pending  starting  running  -       ended  -       -
starting  -        -         running  -       ended  -       -
running   -        -         -        asleep  ended  -       -
asleep    pending  -         running  -       ended  -       -
ended     pending  starting  running  -       -      closed  -
closed    -        -         -        -       -      -       ended
"""
MOVES, *ROWS = (line.split() for line in TABLE.strip().splitlines())
WAITS = Launch(["sleep", "600"])


@pytest.mark.parametrize(
    ("stage", "move", "after"),
    [(row[0], move, after) for row in ROWS for move, after in zip(MOVES, row[1:], strict=True)],
)
def test_each_move_from_each_stage(mocker, stage, move, after):
    session = mocker.Mock(stage=Stage(stage))
    if after == "-":
        with pytest.raises(TermdeckError, match=f"while it is {stage}"):
            advance(session, Move[move.upper()])
    else:
        advance(session, Move[move.upper()])
    assert session.stage == (stage if after == "-" else after)


def test_the_table_has_every_stage_and_move():
    assert [row[0] for row in ROWS] == list(Stage)
    assert [move.name.lower() for move in Move] == MOVES


@asynccontextmanager
async def kernel(paths):
    deck = Deck(paths, open_database(paths.database, MIGRATIONS), load_settings(paths))
    deck.start(Snapshots, Output, Quitting, Programs, Environments, Setups, PortBlocks)
    await deck.keeper.connect(deck.part(Programs))
    try:
        yield deck
    finally:
        deck.keeper.close()
        await deck.events.cancel_tasks()


def create(deck, launch):
    return lifecycle.create(deck, NewSession("/", os.environ, launch=launch))


@pytest.mark.parametrize(
    ("command", "killed_for", "reason", "exit_code", "interrupted"),
    [
        (["true"], None, EndReason.EXITED, 0, False),
        (["sh", "-c", "exit 3"], None, EndReason.FAILED, 3, False),
        (["sh", "-c", "kill -TERM $$"], None, EndReason.FAILED, 143, True),
        (["no-such-program"], None, EndReason.FAILED, 127, False),
        (WAITS.command, EndReason.CANCELLED, EndReason.CANCELLED, 129, False),
        (WAITS.command, EndReason.TIMED_OUT, EndReason.TIMED_OUT, 129, False),
    ],
)
def test_how_an_end_is_stored(termdeck, command, killed_for, reason, exit_code, interrupted):
    async def story():
        async with kernel(termdeck.paths) as deck:
            session = create(deck, Launch(command))
            await lifecycle.start(deck, session, Launch(command))
            if killed_for:
                await lifecycle.kill(deck, [session], killed_for)
            await deck.events.until(lambda: session.stage is Stage.ENDED, Ended)
            assert (session.state, session.program) == (State.EXITED, None)
            return await deck.store.run(load_sessions)

    (stored,) = asyncio.run(story())
    assert (stored.end_reason, stored.exit_code) == (reason, exit_code)
    assert (stored.interrupted, stored.launches, stored.closed) == (interrupted, 1, False)
    assert ("could not start" in stored.failure) == (exit_code == 127)


def test_a_whole_life_and_a_second_start_that_is_refused(termdeck):
    async def story():
        async with kernel(termdeck.paths) as deck:
            heard = []
            for kind in (Started, Ended, Closed):
                deck.events.listen(kind, lambda one: heard.append((type(one), one.session.stage)))
            session = create(deck, WAITS)
            await lifecycle.start(deck, session, WAITS)
            with pytest.raises(TermdeckError, match="cannot be started while it is running"):
                await lifecycle.start(deck, session, WAITS)
            await asyncio.gather(lifecycle.close(deck, session), lifecycle.close(deck, session))
            again = lifecycle.reopen(deck, session.record)
            again.restored.set()
            deck.part(Environments).refill(again.record, os.environ)
            await lifecycle.start(deck, again, WAITS)
            assert heard == [
                (Started, Stage.RUNNING),
                (Ended, Stage.ENDED),
                (Closed, Stage.CLOSED),
                (Started, Stage.RUNNING),
            ]
            return await deck.store.run(load_sessions)

    (stored,) = asyncio.run(story())
    assert (stored.launches, stored.closed, stored.ended_at) == (2, False, None)


@pytest.mark.slow
def test_nothing_else_writes_a_stage_or_spawns():
    fields = {
        "record": "launches ended_at exit_code end_reason failure interrupted closed".split(),
        "session": ["stage", "program"],
    }
    root, writers = Path(package.__file__).parent, set()
    for path in root.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Attribute):
                owner = ast.unparse(node.value).rpartition(".")[2].lstrip("_")
                writes = isinstance(node.ctx, ast.Store) and node.attr in fields.get(owner, ())
                if writes or (owner, node.attr) == ("keeper", "spawn"):
                    writers.add(str(path.relative_to(root)))
    # A popup has a program, but is no session.
    assert writers == {f"deck/{name}.py" for name in ("lifecycle", "moves", "sleeping", "popups")}
