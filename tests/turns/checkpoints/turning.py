"""Run turns of the scripted agent, and read what they left."""

from pathlib import Path

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.harness.agents import await_request, submit
from tests.harness.waiting import until


def history_of(termdeck, folder=None):
    database = open_database(termdeck.paths.database, MIGRATIONS)
    return CheckpointHistory.of(database, termdeck.paths, Path(folder or termdeck.folder))


def await_prepared(history, session):
    until(lambda: any(t.session == session and t.snapshot for t in history.records.turns()))


def allow_sh(termdeck, session):
    """From now on `RUN: sh …` runs without asking."""
    submit(termdeck, session, "RUN: sh -c true")
    await_request(termdeck, session)
    termdeck.call("send", session=session, text="2")
    termdeck.await_state(session, "idle")


def await_turn(history, label):
    def found():
        turns = (each for each in history.checkpoints() if each.kind == "after-turn")
        return next((each for each in turns if label in each.label), None)

    return until(found, lambda: f"{history.checkpoints()}\n{history.records.turns()}")


def changed(history, turn):
    return history.records.changed_paths(turn.number)


def await_waiting(history, session):
    turns = history.records.turns
    until(lambda: any(t.session == session and t.trail and t.trail.own.waits for t in turns()))
