import json
import uuid
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from time import time

import pytest

from termdeck.checkpoints import claims
from termdeck.checkpoints.authors import authors
from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.reverts import Reverts
from termdeck.checkpoints.turns import Turns
from termdeck.checkpoints.upkeep import forget
from termdeck.core.checkpoint import CallLog
from tests.checkpoints.trees import git, let_time_pass, revert, turn, write
from tests.harness.waiting import until

LINES = "".join(f"line {number}\n" for number in range(9))


class Agent:
    """One turn, which logs its calls as Claude Code does."""

    def __init__(self, history, home, name):
        self.root, self.turns, self.name = history.root, Turns(history), name
        self.file = home / f".claude/projects/work/{name}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        log = CallLog("claude", name, {"HOME": str(home)})
        self.turns.begin(name, refresh=True, log=log)
        self.log("user", "a prompt")

    def log(self, role, content):
        record = {"type": role, "uuid": str(uuid.uuid4()), "message": {"content": content}}
        record |= {"cwd": str(self.root), "timestamp": datetime.now(UTC).isoformat()}
        with self.file.open("a") as file:
            print(json.dumps(record), file=file)

    @contextmanager
    def call(self, tool, **given):
        id = str(uuid.uuid4())
        let_time_pass()
        self.log("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": given}])
        yield
        self.log("user", [{"type": "tool_result", "tool_use_id": id, "content": "done"}])
        let_time_pass()

    def run(self, command, files):
        with self.call("Bash", command=command):
            write(self.root, files)

    def edit(self, name, old, new):
        path = self.root / name
        with self.call("Edit", file_path=str(path), old_string=old, new_string=new):
            path.write_text(path.read_text().replace(old, new))

    @contextmanager
    def waiting(self):
        self.turns.note(self.name, waits_from=time())
        let_time_pass()
        yield
        let_time_pass()
        self.turns.note(self.name, waits_until=time())

    def end(self):
        self.log("assistant", [{"type": "text", "text": "Done."}])
        return self.turns.end(self.name)


@pytest.fixture
def agent(history, home, root):
    write(root, {"code": LINES, "more": LINES})
    return lambda name: Agent(history, home, name)


def undoing(history, ended, **options):
    """What it would change, ask about, and leave."""
    preview = Reverts(history).preview(ended, undo=True, **options)
    changed = [step.path for step in preview.steps.files]
    return changed, [change.path for change in preview.unclear], list(preview.left_alone)


def test_a_turn_that_wrote_nothing_takes_nothing_back(history, root, agent):
    reader, editor, runner = agent("reader"), agent("editor"), agent("runner")
    with reader.call("Bash", command="cat code 2>/dev/null | head"):
        editor.edit("code", "line 1", "one")
        runner.run("make", {"made": ""})
        write(root, {"users": ""})
    ended = reader.end()
    assert undoing(history, ended) == ([], [], ["code", "made", "users"])
    assert (ended.files, Diffs(history).of(ended).changes) == (0, ())
    assert undoing(history, editor.end()) == (["code"], [], ["made", "users"])
    assert undoing(history, runner.end()) == (["made"], ["users"], ["code"])


def test_a_save_in_the_middle_of_a_long_command_is_asked_about(history, root, agent, mocker):
    mocker.patch.object(claims, "EDGE_SECONDS", 1)
    runner = agent("runner")

    def go_on():
        began = time()
        until(lambda: time() - began > 1.2)

    with runner.call("Bash", command="make test > named"):
        write(root, {"first": ""})
        go_on()
        write(root, {"code": "saved by the user", "named": ""})
        go_on()
        write(root, {"last": ""})
    assert undoing(history, runner.end()) == (["first", "last", "named"], ["code"], [])


def test_a_command_does_not_get_what_another_names_and_two_at_once_are_asked(history, root, agent):
    git(root, "init")
    one, two = agent("one"), agent("two")
    with one.call("Bash", command="make test"):
        write(root, {"report": ""})
        two.edit("code", "line 1", "one")
        two.run("echo > ./named", {"named": ""})
        two.run("./generate", {"either": ""})
    second, first = two.end(), one.end()
    assert undoing(history, first) == (["report"], ["either"], ["code", "named"])
    assert undoing(history, second) == (["code", "named"], ["either"], ["report"])
    assert undoing(history, first, include=["either"])[:2] == (["either", "report"], [])
    credited = authors(history, ["report", "code", "either"])
    marks = {path: each.marked(str) for path, each in credited.items()}
    assert marks == {"report": ["one"], "code": ["two"], "either": ["one?", "two?"]}
    revert(history, first, undo=True)
    assert (root / "either").exists() and "report" not in authors(history, ["report"])


def test_two_that_edit_one_file_each_take_back_their_own_lines(history, root, agent):
    one, two = agent("one"), agent("two")
    one.edit("code", "line 1\n", "one\nand more\n")
    two.edit("code", "line 7\n", "")
    first, second = one.end(), two.end()
    assert (first.added, first.removed, second.added, second.removed) == (2, 1, 0, 1)
    forget(history, history.take("sweeps the store"))
    revert(history, first, undo=True)
    assert (root / "code").read_text() == LINES.replace("line 7\n", "")
    revert(history, second, undo=True)
    assert (root / "code").read_text() == LINES


def test_the_users_edits_stay_and_their_file_that_it_deleted_comes_back(history, root, agent):
    one = agent("one")
    with one.call("Bash", command="./tidy"):
        with one.waiting():
            write(root, {"draft": "mine", "code": LINES.replace("line 0", "mine"), "kept": ""})
            one.turns.look()
        (root / "draft").unlink()
        write(root, {"code": (root / "code").read_text() + "tidied\n"})
    revert(history, one.end(), undo=True)
    assert (root / "code").read_text() == LINES.replace("line 0", "mine")
    assert (root / "draft").read_text() == "mine" and (root / "kept").exists()


def test_a_file_that_the_user_saved_after_its_edit_is_asked_about(history, root, agent):
    one = agent("one")
    one.edit("code", "line 1", "one")
    one.edit("more", "line 1", "one")
    write(root, {"code": (root / "code").read_text() + "mine\n"})
    assert undoing(history, one.end()) == (["more"], ["code"], [])


def test_what_a_formatter_makes_of_its_edit_is_the_turns(history, root, agent):
    one = agent("one")
    one.edit("code", "line 1", "one")
    write(root, {"code": (root / "code").read_text().upper()})
    let_time_pass()
    assert undoing(history, one.end()) == (["code"], [], [])


def test_a_turn_that_only_edited_a_nested_repository_is_named_as_such(history, root, agent):
    write(root, {"lib/code": LINES})
    git(root / "lib", "init")
    one = agent("one")
    one.edit("lib/code", "line 1", "one")
    ended = one.end()
    assert undoing(history, ended) == ([], [], ["lib/code"])
    assert Reverts(history).preview(ended, undo=True).unwatched == ["lib"]
    assert agent("two").end() is None


def test_an_agent_in_a_plain_folder_inside_is_told_apart_too(history, home, root, agent):
    (root / "inner").mkdir()
    outer, inner = agent("outer"), Agent(replace(history, root=root / "inner"), home, "inner")
    with outer.call("Bash", command="make"):
        inner.run("touch theirs", {"theirs": ""})
    inner.end()
    assert undoing(history, outer.end()) == ([], [], ["inner/theirs"])


def test_with_no_log_time_alone_decides(history, root):
    turns = Turns(history)
    turns.begin("one")
    write(root, {"alone": ""})
    let_time_pass()
    turn(history, {"during": ""}, "two")
    turns.note("one", waits_from=time())
    let_time_pass()
    theirs = turn(history, {"while it waited": ""}, "two")
    assert undoing(history, theirs) == (["while it waited"], [], [])
    assert undoing(history, turns.end("one")) == (["alone"], ["during"], ["while it waited"])


def test_overlapping_turns_with_no_stored_credits_ask_about_what_both_list(history, root):
    turns = Turns(history)
    turns.begin("one")
    write(root, {"alone": ""})
    let_time_pass()
    turn(history, {"during": ""}, "two")
    ended = turns.end("one")
    history.database.execute_sql("UPDATE checkpoint SET credits = NULL")
    assert undoing(history, ended) == (["alone"], ["during"], [])
