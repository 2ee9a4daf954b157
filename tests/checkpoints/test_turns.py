import shutil
import subprocess
from dataclasses import replace

import pytest

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.errors import AgentWorking
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.turns import Turns
from termdeck.core.checkpoint import CheckpointKind, Position
from termdeck.store.checkpoints import stored_turns, workspace_roots
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.checkpoints.trees import revert, state, turn, write


@pytest.fixture
def turns(history):
    return Turns(history)


def changed(history, checkpoint):
    return [change.path for change in Diffs(history).of(checkpoint).changes]


def test_a_turn_holds_the_agents_edits_and_not_the_users(history, turns, root):
    turns.prepare("s")
    write(root, {"users": "mine\n", "code": "1\n2\n"})
    turns.prepare("s")
    write(root, {"code": "1\nb\nc\n"})  # The agent is quicker than the news that it is working.
    turns.begin("s", "fix\nthe \x1b[31mparser", position=Position("c", "4"))
    turns.prepare("s")
    ended = turns.end("s", position=Position("c", "9"))

    end, start = history.checkpoints()
    assert end == ended
    assert (end.title, end.files, end.added, end.removed) == ("fix the parser", 1, 2, 1)
    assert (start.kind, start.number, end.shared) == (CheckpointKind.BEFORE_TURN, end.base, False)
    assert (start.position, end.position) == (Position("c", "4"), Position("c", "9"))
    assert changed(history, end) == ["code"]


def test_a_turn_that_changed_nothing_adds_none(history, turns, root):
    write(root, {"a": "same", ".gitignore": "*.log"})
    assert turn(history, {"a": "same", "run.log": "x", ".cache/.gitignore": "*"}) is None
    assert history.checkpoints() == turns.working() == []
    assert turns.end("never began") is None


def test_a_change_of_mode_alone_is_a_change(history, turns, root):
    write(root, {"key": ""})
    turns.begin("s")
    (root / "key").chmod(0o600)
    assert changed(history, turns.end("s")) == ["key"]


def test_turns_that_overlap_are_shared(history, turns):
    turns.begin("one")
    assert turn(history, {"a": ""}, "two").shared
    assert turns.end("one").shared
    assert not turn(history, {"b": ""}, "one").shared


def test_other_turns_and_reverts_stay_out_of_an_idle_sessions_next_turn(history, turns, root):
    write(root, {"reverted": "old"})
    first = history.take("first")
    turns.prepare("idle")
    turn(history, {"a": "", "reverted": "new"}, "busy")
    revert(history, first, files=["reverted"])
    turns.begin("idle")
    write(root, {"b": ""})
    assert changed(history, turns.end("idle")) == ["b"]
    changers = history.changed_by(["a", "b", "c"])
    assert {path: [each.session for each in found] for path, found in changers.items()} == {
        "a": ["busy"],
        "b": ["idle"],
    }
    assert {each.session for each in history.checkpoints("idle")} == {"idle"}


def test_an_open_turn_survives_a_restart_and_closes_with_its_session(turns, paths, root):
    turns.begin("s", "long job")
    write(root, {"half": "done"})
    database = open_database(paths.database, MIGRATIONS)
    [stored] = stored_turns(database)
    assert workspace_roots(database) == [stored.root] == [root]
    assert (
        Turns(CheckpointHistory(database, paths, stored.root)).close(stored.session).label
        == "long job"
    )
    assert stored_turns(database) == []
    database.close()


def test_a_turn_that_deleted_the_folder_can_be_reverted(history, turns, root):
    write(root, {"src/a": "work"})
    before = state(root)
    turns.begin("s")
    shutil.rmtree(root)
    assert turns.close("s") is None
    root.mkdir()
    revert(history, history.resolve(1))
    assert state(root) == before


def test_a_turn_whose_process_died_holds_nothing_up(history, turns, root):
    first = history.take("first")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        turns.begin("s", "cut short", pid=agent.pid)
        write(root, {"a": ""})
        assert len(turns.working()) == 1
    revert(history, first)
    assert state(root) == {}
    assert "cut short" in [each.title for each in history.checkpoints()]


def test_a_revert_is_refused_while_an_agent_works(history, turns, root):
    first = history.take("first")
    turns.begin("s")
    write(root, {"a": ""})
    with pytest.raises(AgentWorking, match="session s"):
        revert(history, first)
    assert "a" in state(root)
    turns.end("s")
    revert(history, first)
    assert state(root) == {}


def test_a_turn_that_outgrows_the_limit_keeps_its_start(history):
    small = replace(history, limits=CheckpointLimits(files=2))
    assert turn(small, dict.fromkeys("abc", "")) is None
    assert [each.kind for each in small.checkpoints()] == [CheckpointKind.BEFORE_TURN]
    Turns(small).begin("s")
    assert len(Turns(small).working()) == 1
    assert Turns(small).end("s") is None
    assert "more than 2 files" in small.skip_reason()
    assert turn(history, {"d": ""}).files == 1
