import random
import shutil
import time
from dataclasses import replace

import pytest

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.errors import UnknownCheckpoint
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.space import folder_bytes, size_and_cap
from termdeck.checkpoints.turns import Turns
from termdeck.checkpoints.upkeep import forget, keep_small, prune
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import Position
from termdeck.store.checkpoints import erase_labels
from tests.checkpoints.trees import revert, turn, write

BULK = 500_000


def stored_bytes(history):
    return sum(path.stat().st_size for path in history.objects.folder.rglob("*") if path.is_file())


def test_pruning_frees_space_and_keeps_what_is_still_needed(history, root):
    write(root, {"a": "named"})
    named = history.take("named")
    turn(history, {"a": random.Random(0).randbytes(BULK)})
    turn(history, {"a": "small"})
    last = turn(history, {"a": "last"})
    write(root, {"a": "when the open turn began"})
    Turns(history).begin("open", refresh=True)
    write(root, {"a": "when it was last seen"})
    Diffs(history).mark_seen(Diffs(history).since_seen())
    write(root, {"a": "now"})
    assert stored_bytes(history) > BULK

    assert len(prune(replace(history, limits=CheckpointLimits(keep_count=1)))) == 4
    assert stored_bytes(history) < BULK / 10
    assert [each.number for each in history.checkpoints()] == [last.number, last.base, named.number]
    assert "-when it was last seen" in next(Diffs(history).since_seen().patches())
    assert "-when the open" in next(Diffs(history).of(Turns(history).end("open")).patches())
    revert(history, named)
    assert (root / "a").read_text() == "named"


def test_old_checkpoints_of_a_deleted_folder_expire(history, root, mocker):
    turn(history, {"a": random.Random(0).randbytes(BULK)})
    Turns(history).close("s")
    shutil.rmtree(root)
    assert prune(history) == []
    mocker.patch("time.time", return_value=time.time() + 31 * 86400)
    assert prune(replace(history, limits=CheckpointLimits(keep_days=0))) == []
    assert len(prune(history)) == 2
    assert stored_bytes(history) < BULK / 10


def test_a_number_is_never_reused(history):
    forget(history, turn(history, {"a": ""}))
    forget(history, history.take("named"))
    assert history.checkpoints() == []
    assert history.take("named").number == 4
    with pytest.raises(UnknownCheckpoint):
        history.resolve(3)


def test_labels_are_erased_for_a_stretch_of_a_session_or_for_a_conversation(history, root):
    turns = Turns(history)
    turn(history, {"a": "1"}, prompt="earlier")
    turns.begin("s", "private")
    said_at = time.time()
    write(root, {"a": "2"})
    revert(history, turns.end("s"), undo=True)
    turn(history, {"a": "3"}, prompt="later")
    turns.begin("ralph", "private too", position=Position("c", "1"))
    turns.begin("", "in no session", position=Position("other", "1"))

    erase_labels(history.database, session="s", since=said_at, until=said_at)
    erase_labels(history.database, conversation="c")
    labels = [each.label for each in history.checkpoints()]
    assert labels == ["later", "later", "undo of 4", "", "", "earlier", "earlier"]
    assert sorted(each.label for each in turns.working()) == ["", "in no session"]


def test_the_size_is_that_of_all_copies(history, paths):
    assert size_and_cap(paths, CheckpointSettings(store_megabytes=1)) == (0, 1 << 20)
    turn(history, {"a": random.Random(0).randbytes(BULK)})
    assert size_and_cap(paths, CheckpointSettings())[0] == stored_bytes(history) > BULK


@pytest.mark.parametrize("rules", ["", "*.db"])
def test_small_edits_of_a_large_file_are_packed_as_they_come(history, root, mocker, rules):
    mocker.patch("termdeck.checkpoints.space.GROWTH_BYTES", BULK)
    bulk = random.Random(0).randbytes(BULK)
    write(root, {".gitignore": rules, "dev.db": bulk})
    for number in range(5):
        last = turn(history, {"dev.db": bulk + b"%d" % number})
        keep_small(history)
    assert stored_bytes(history) < 2.5 * BULK
    revert(history, last, undo=True)
    assert (root / "dev.db").read_bytes() == bulk + b"3"


def test_the_cap_takes_the_oldest_of_all_workspaces_but_no_named_one(history, root):
    def bulk(seed):
        return {"a": random.Random(seed).randbytes(BULK)}

    elsewhere = replace(history, root=root.with_name("elsewhere"))
    write(elsewhere.root, bulk(0))
    named = elsewhere.take("named")
    for files in (bulk(1), {"a": "small"}, {"a": "smaller"}):
        turn(elsewhere, files)
    kept = [turn(history, files) for files in (bulk(2), {"a": "small"})]

    keep_small(replace(history, limits=CheckpointLimits(store_bytes=int(2.8 * BULK))))
    assert folder_bytes(history.paths.checkpoints) < 2.8 * BULK
    assert [each.number for each in elsewhere.checkpoints()] == [7, 6, named.number]
    assert set(kept) <= set(history.checkpoints())

    keep_small(replace(history, limits=CheckpointLimits(store_bytes=0)))
    assert [each.number for each in history.checkpoints()] == [kept[1].number, kept[1].base]
    revert(elsewhere, named)
    assert (elsewhere.root / "a").read_bytes() == bulk(0)["a"]


def test_forgetting_erases_a_copy_that_was_packed(history, root, mocker):
    mocker.patch("termdeck.checkpoints.space.GROWTH_BYTES", 0)
    write(root, {".gitignore": ".env", ".env": random.Random(0).randbytes(BULK)})
    first = history.take("first")
    write(root, {".env": ""})
    history.take("second")
    keep_small(history)
    forget(history, first)
    assert stored_bytes(history) < BULK / 10
