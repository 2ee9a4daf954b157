import pytest

from termdeck.commands.context import Context
from termdeck.commands.dispatch import bound_handler
from termdeck.commands.registry import Registry
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import is_locked
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.journal import ConversationJournal
from tests.checkpoints.trees import shared_turn, turn, write
from tests.harness.product import PROGRAM
from tests.turns.checkpoints.turning import history_of


@pytest.fixture
def call(termdeck):
    def call(command, /, **arguments):
        context = Context(termdeck.paths, str(termdeck.folder), {})
        return bound_handler(Registry()[f"checkpoint {command}"], context, arguments)()

    return call


@pytest.mark.slow
def test_create_list_show_and_diff_need_no_server(termdeck, call):
    folder = termdeck.folder
    write(folder, {"a.py": "one\n"})
    assert "checkpoint 1 (start)" in termdeck.run("checkpoint", "create", "start").stdout
    turn(
        history_of(termdeck), {"a.py": "two\n", "odd\x1b[2J": "x\n"}, prompt="make it two, not one"
    )
    write(folder, {"a.py": "three\n"})

    listed = call("list")
    assert [(each["number"], each["name"]) for each in listed] == [(3, ""), (2, ""), (1, "start")]
    assert "+2 -1  make it two" in termdeck.run("checkpoint", "list").stdout
    shown = termdeck.run("checkpoint", "show", 3).stdout
    assert "modified  a.py  +1 -1" in shown and "\x1b" not in shown
    assert "-one\n+two\n" in termdeck.run("checkpoint", "diff", 3).stdout
    assert "-one\n+three\n" in termdeck.run("checkpoint", "diff").stdout
    assert call("diff") == []
    both = f"{PROGRAM} checkpoint diff 3; {PROGRAM} checkpoint list"
    console = termdeck.console(["sh", "-c", both], size=(72, 30), env={"PAGER": ""})
    console.see("a.py", "1 + two", "before: make it two…\n")
    with pytest.raises(TermdeckError, match="did you mean start"):
        call("show", checkpoint="strat")
    assert not is_locked(termdeck.paths.server_lock)


def test_other_diffs_and_refusals(termdeck, call):
    for name in ("one", "two"):
        write(termdeck.folder, {"a": f"{name}\n"})
        call("create", name=name)
    write(termdeck.folder, {"a": "now\n"})
    assert "-two\n+one\n" in call("diff", checkpoint="two", other="one")[0]["patch"]
    assert "-one\n+now\n" in call("diff", checkpoint="one", present=True)[0]["patch"]
    call("forget", checkpoint="one")
    assert call("show", checkpoint="two")["changes"] == []
    for command, arguments, cause in [
        ("diff", {"present": True}, "exactly one"),
        ("list", {"session": "nobody"}, "no session"),
        ("list", {"workspace": "missing"}, "does not exist"),
        ("undo", {"checkpoint": "two"}, "not the end of a turn"),
        ("revert", {"checkpoint": "two", "file": ["../x"]}, "outside the workspace"),
    ]:
        with pytest.raises(TermdeckError, match=cause):
            call(command, **arguments)


@pytest.mark.slow
def test_revert_asks_first(termdeck):
    folder, history = termdeck.folder, history_of(termdeck)
    write(folder, {"a": "old\n", "b": "old\n"})
    history.take("start")
    write(folder, {"a": "new\n", "b": "new\n", "c": "new\n"})

    for answer in ("", "d\nn\n"):
        asked = termdeck.run("checkpoint", "revert", "start", input=answer, status=1).stdout
        assert "overwrite  a" in asked and "delete     c" in asked and "[y/N/d]" in asked
        assert ("-new\n+old" in asked) == bool(answer)
    assert (folder / "a").read_text() == "new\n" and len(history.checkpoints()) == 1

    termdeck.run("checkpoint", "revert", "start", "--file", "a", input="Y\r\n")
    assert [(folder / name).read_text() for name in "abc"] == ["old\n", "new\n", "new\n"]

    console = termdeck.console([PROGRAM, "checkpoint", "revert", "start"])
    console.see("[y/N/d]", " - ")
    write(folder, {"unseen": "not in the preview\n"})
    console.type("y\r")
    console.see("here is a new one", "delete     unseen")
    console.type("\r")
    assert console.exit_status() == 1 and (folder / "unseen").exists()


@pytest.mark.slow
def test_undo_alone_walks_back_and_can_be_undone(termdeck, call):
    def undo(checkpoint=None):
        preview = call("undo", checkpoint=checkpoint)
        call("apply", checkpoint=str(preview["checkpoint"]), token=preview["token"], undo=True)
        return sorted(path.name for path in termdeck.folder.iterdir())

    history = history_of(termdeck)
    turn(history, {"a": "first\n"})
    turn(history, {"b/c": "second\n"})
    assert (
        "Undid 4. To take that back, undo 5" in termdeck.run("checkpoint", "undo", input="y").stdout
    )
    assert undo() == []
    with pytest.raises(TermdeckError, match="no turn is left to undo"):
        undo()
    write(termdeck.folder, {"mine": "stays\n"})
    assert undo("5") == ["b", "mine"]
    assert [each["number"] for each in call("list") if each["undone"]] == [5, 2]

    turn(history, {"a": "third\n"})
    with pytest.raises(TermdeckError, match="conflict with undoing that, in a;"):
        undo("6")


def test_the_socket_applies_only_what_it_previewed(termdeck):
    folder, history = termdeck.folder, history_of(termdeck)
    first = turn(history, {"a": "first\n"})
    turn(history, {"b": "second\n"})
    where = {"checkpoint": str(first.number), "workspace": str(folder)}
    preview = termdeck.call("checkpoint undo", **where)
    assert preview["deleted"] == ["a"] and (folder / "a").exists()
    with pytest.raises(TermdeckError, match="since the preview"):
        termdeck.call("checkpoint apply", token=preview["token"], **where)
    termdeck.call("checkpoint apply", token=preview["token"], undo=True, **where)
    assert [path.name for path in folder.iterdir()] == ["b"]


def test_ralphs_conversation_goes_back_unless_files_only(termdeck, call):
    def prompts():
        journal.refresh()
        return [record["text"] for record in RalphConversation(journal).records("prompt")]

    def revert(checkpoint, **options):
        token = call("revert", checkpoint=checkpoint, **options)["token"]
        return call("apply", checkpoint=checkpoint, token=token, **options)

    journal, history = ConversationJournal(termdeck.paths, "talk"), history_of(termdeck)
    journal.append("start", workspace=str(termdeck.folder))
    journal.append("prompt", text="one")
    history.take("start", position=RalphConversation(journal).position)
    journal.append("prompt", text="two")
    write(termdeck.folder, {"a": "new\n"})

    revert("start", files_only=True)
    assert prompts() == ["one", "two"] and not (termdeck.folder / "a").exists()
    assert "conversation talk is back" in revert("start")
    assert prompts() == ["one"]
    revert(history.checkpoints()[0].name)
    assert prompts() == ["one", "two"]


@pytest.mark.slow
def test_undo_asks_about_each_unclear_file_and_names_what_stays(termdeck, call):
    ended = shared_turn(history_of(termdeck), dict.fromkeys("abcd", ""))
    assert call("undo", checkpoint=str(ended.number))["unclear"] == {x: ["other"] for x in "abcd"}
    said = termdeck.run("checkpoint", "undo", ended.number, input="y\nn\ny\n").stdout
    assert "Delete a too? It may be the work of other." in said
    assert f"Undid {ended.number}, except for a, c, d." in said
    termdeck.run("checkpoint", "undo", ended.number, "--include", "d", input="y\n\na\n")
    assert [path.name for path in termdeck.folder.iterdir()] == ["a"]


def test_a_label_holds_no_secret(termdeck):
    key = "sk-ant-api03-" + "Ab1" * 30
    assert "Ab1Ab1" not in turn(history_of(termdeck), {"a": ""}, prompt=f"use {key}").label
