import json
from datetime import UTC, datetime

import pytest

from termdeck.agents.pi.channel import conversations_folder
from termdeck.agents.pi.logs import LOGS
from termdeck.core.conversation import EntryKind, Rewind, ToolStatus, Usage

ID = "01a2d48c-ee65-7154-9822-b471d0c6ef67"
START = 1_800_000_000


def iso(second):
    return datetime.fromtimestamp(START + second, UTC).isoformat()


class Tree:
    """A log as pi writes it. Records are named 1, 2, 3 and so on, and are a second apart."""

    def __init__(self, home, cwd="/code/shop", began=0, folder=None, **header):
        self.env, self.count, self.leaf = {"HOME": str(home)}, 0, None
        self.path = (folder or LOGS.folder(cwd, self.env)) / f"2027-01-02T03-58-55-591Z_{ID}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.write({"type": "session", "id": ID, "timestamp": iso(began), "cwd": cwd, **header})

    def write(self, record):
        with self.path.open("a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")

    def add(self, kind, **fields):
        self.count += 1
        place = {"id": str(self.count), "parentId": self.leaf, "timestamp": iso(self.count)}
        self.write({"type": kind, **place, **fields})
        self.leaf = str(self.count)

    def say(self, role, content, **fields):
        self.add("message", message={"role": role, "content": content, **fields})

    def turn(self, text, cost=0):
        self.say("user", text)
        usage = {"input": 10, "output": 2, "cacheRead": 100, "cost": {"total": cost}}
        reply = [{"type": "text", "text": text.upper()}]
        self.say("assistant", reply, model="m", usage=usage, contextWindow=1000)

    def call(self, name, arguments, result, **fields):
        call = {"type": "toolCall", "id": "call_0", "name": name, "arguments": arguments}
        self.say("assistant", [call])
        self.say("toolResult", [{"type": "text", "text": result}], toolCallId="call_0", **fields)

    def read(self, cursor=""):
        [batch] = LOGS.read(LOGS.locate(ID, self.env), cursor)
        return batch

    def entries(self):
        return list({entry.key: entry for entry in self.read().entries}.values())


def test_calls_have_their_results_though_a_provider_repeats_their_ids(tmp_path):
    tree = Tree(tmp_path)
    tree.say("user", '<skill name="fix" location="/s/SKILL.md">\nLong.\n</skill>\n\nthe cart')
    tree.call("edit", {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}, "Replaced")
    tree.call("bash", {"command": "rm a"}, "The user denied this.", isError=True)
    tree.call("bash", {"command": "false"}, "Command exited with code 1", isError=True)
    nested = {"name": "bash", "arguments": {"command": "touch b"}, "status": "ok"}
    tree.call("codemode", {"code": "…"}, "Done", nestedCalls={"calls": [nested]})
    tree.call("bash", {"command": "sleep 9"}, "Command aborted", isError=True)
    tree.say("assistant", [], stopReason="aborted")

    prompt, *calls, notice = tree.entries()
    assert (prompt.text, notice.text) == ("/skill:fix the cart", "Interrupted")
    assert [(one.tool.subject, one.tool.status) for one in calls] == [
        ("a", ToolStatus.OK),
        ("rm a", ToolStatus.DENIED),
        ("false", ToolStatus.FAILED),
        ("", ToolStatus.OK),
        ("touch b", ToolStatus.OK),
        ("sleep 9", ToolStatus.INTERRUPTED),
    ]
    assert calls[0].tool.diff.endswith("-x\n+y\n")
    summary = LOGS.summary(ID, tree.env)
    assert (summary.interrupted, summary.denied_at, summary.pending) == (True, START + 5, {})


def test_a_branch_takes_back_the_turns_that_it_leaves(tmp_path):
    tree = Tree(tmp_path)
    for text in ("one", "two", "three"):
        tree.turn(text)
    before = tree.read()
    tree.leaf = "2"
    tree.turn("other")
    branched = tree.read(before.cursor)
    assert (before.rewinds, branched.rewinds) == ([], [Rewind("3", "rewind:3")])
    assert branched.entries[0].text == "Rewound: the last 2 turns were taken back"

    tree.leaf = "6"
    tree.turn("four")
    returned = tree.read(branched.cursor)
    assert returned.rewinds == [Rewind("7", "rewind:7")]
    assert "another point" in returned.entries[1].text

    tree.leaf = None
    tree.turn("afresh")
    assert [rewind.first for rewind in tree.read(returned.cursor).rewinds] == ["1"]


def test_a_damaged_record_is_no_branch(tmp_path):
    tree = Tree(tmp_path)
    tree.turn("one")
    with tree.path.open("a") as file:
        file.write('{"type":"message","id":"lost","paren\n')
    tree.leaf = "lost"
    tree.turn("two")
    assert [entry.text for entry in tree.entries()] == ["one", "ONE", "two", "TWO"]


def test_a_fork_counts_only_what_it_spent_itself(tmp_path):
    tree = Tree(tmp_path, began=2.5, parentSession="/s/2027-01-01T00-00-00-000Z_my_first.jsonl")
    tree.turn("copied", cost=5)
    tree.turn("own", cost=0.25)
    summary = LOGS.summary(ID, tree.env)
    assert (summary.usage, summary.prompts) == (Usage(10, 2, 100, 0, 0.25), 2)
    assert (summary.context.tokens, summary.context.size) == (112, 1000)
    assert tree.read().details.parent == "my_first"


def test_compaction_names_errors_and_unknown_prices(tmp_path):
    tree = Tree(tmp_path)
    tree.turn("\u200b![picture](a.png)")
    tree.add("session_info", name="Totals")
    tree.add("compaction", summary="Short", usage={"input": 7})
    tree.say("assistant", [], stopReason="error", errorMessage="401: no")
    batch = tree.read()
    assert batch.entries[0].text == "![picture](a.png)"
    assert [(one.kind, one.text) for one in batch.entries[2:]] == [
        (EntryKind.NOTICE, "Conversation compacted"),
        (EntryKind.ERROR, "401: no"),
    ]
    assert (batch.details.title, batch.details.usage) == ("Totals", Usage(17, 2, 100))
    assert (batch.state.compacted_at, batch.state.context.tokens) == (START + 4, 0)


@pytest.mark.parametrize("way", ["home", "variable", "setting"])
def test_logs_are_found_where_the_user_has_moved_them(tmp_path, way):
    env, moved = {"HOME": str(tmp_path)}, tmp_path / "moved"
    Tree(tmp_path, folder=moved / "sessions/--code--" if way == "home" else moved)
    assert LOGS.locate(ID, env) is None
    if way == "setting":
        (tmp_path / ".pi/agent").mkdir(parents=True)
        (tmp_path / ".pi/agent/settings.json").write_text('{"sessionDir": "~/moved"}')
    else:
        env["PI_CODING_AGENT_DIR" if way == "home" else "PI_CODING_AGENT_SESSION_DIR"] = str(moved)
    assert LOGS.find(ID[:8], env) == ID


def test_a_conversation_moves_with_its_folder(tmp_path):
    tree = Tree(tmp_path)
    tree.turn("in /code/shop")
    said = tree.entries()
    LOGS.relocate(ID, "/new/a:b", ["pi"], tree.env)
    [log] = LOGS.logs(tree.env)
    assert (log.path.parent.name, tree.read().details.folder) == ("--new-a-b--", "/new/a:b")
    assert tree.entries() == said


def test_only_a_whole_and_fresh_file_names_the_conversation(paths):
    assert LOGS.open_conversation(7, 0, {}) is None
    conversations_folder().mkdir(parents=True)
    (file := conversations_folder() / "7").write_text(ID[:9])
    assert LOGS.open_conversation(7, 0, {}) == ""
    file.write_text(f"{ID}\n")
    assert LOGS.open_conversation(7, 0, {}) == ID
    assert LOGS.open_conversation(7, file.stat().st_mtime + 60, {}) == ""
