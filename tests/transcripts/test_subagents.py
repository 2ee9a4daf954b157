"""Subagents' work and rewound turns in the index, from logs that the real programs wrote."""

import json
from itertools import product

import pytest

from termdeck.core.conversation import END, START
from termdeck.transcripts.export import as_json, as_markdown
from termdeck.transcripts.sources import Scope
from tests.agents.logs.homes import assistant, call, result, times, tree_outline, user
from tests.transcripts.files import on_disk


def indexed(home, transcripts, recording):
    id = home.install(recording)
    transcripts.scan(Scope())
    return id


def test_claudes_subagents_and_rewind(home, transcripts):
    id = indexed(home, transcripts, "claude-subagents")
    lines = tree_outline(transcripts, id)
    assert lines[1:7] == [
        "ok: Scripted subtask",
        "  notice: RUN: touch quokka SAY: made it",
        "  ok: touch quokka",
        "  assistant: made it",
        "assistant: parent done",
        'notice: Agent "Scripted subtask" finished',
    ]
    assert lines[lines.index("ok: Outer") + 2 :][:5] == [
        "  ok: Scripted subtask",
        "    notice: RUN: echo inner SAY: inner done",
        "    ok: echo inner",
        "    assistant: inner done",
        "  assistant: outer done",
    ]
    assert lines[lines.index("~user: SAY: second") + 1 :][:6] == [
        "~assistant: second",
        "~user: RUN: touch denied",
        "~denied: touch denied",
        "~notice: Interrupted",
        "notice: Rewound: the last 2 turns were taken back",
        "user: SAY: third",
    ]
    assert [turn.number for turn in transcripts.turns(id) if turn.rewound] == [3, 4]


def test_codexs_subagents_do_not_repeat_the_history_that_they_were_given(home, transcripts):
    id = indexed(home, transcripts, "codex-subagents")
    lines = tree_outline(transcripts, id)
    assert lines[lines.index("ok: outer") + 1 :][:5] == [
        "  ok: subtask_1bc2ab",
        "    assistant: inner done",
        "  ok: ",
        "  notice: Message from /root/outer/subtask_1bc2ab:\ninner done",
        "  assistant: outer done",
    ]
    assert [one.id for one in transcripts.conversations()] == [id]


def test_codex_is_followed_through_two_rewinds_and_into_a_fork(home, transcripts):
    id = indexed(home, transcripts, "codex-rewinds")
    [fork] = (one for one in transcripts.conversations() if one.id != id)

    def replies(id):
        found = (line for line in tree_outline(transcripts, id) if "assistant: " in line[:12])
        return [line.replace("assistant: ", "") for line in found]

    kept = ["one", "two", "threeSAY: four", "six", "started", "followed", "Done."]
    assert replies(id) == [*kept[:2], "~three", kept[2], "~five", *kept[3:]]
    assert replies(fork.id) == [*kept, "~forked", "forkedSAY: anew"]
    assert fork.details.usage.input == 2 * 1200
    # Codex starts its reviewer with no call, and that work still stands where it happened.
    lines = tree_outline(transcripts, id)
    assert lines[lines.index("assistant: followed") + 1 :][:3:2] == [
        "ok: review",
        "  assistant: Done.",
    ]


def test_opencodes_subagent_and_undo(home, transcripts):
    for recording in ("opencode-asking", "opencode-subagents", "opencode-undone"):
        id = indexed(home, transcripts, recording)
    assert tree_outline(transcripts, id)[1:12] == [
        "ok: Scripted subtask",
        "  notice: RUN: touch bilby SAY: made it",
        "  ok: touch bilby",
        "  assistant: made it",
        "assistant: parent done",
        "user: SAY: second",
        "assistant: second",
        "~user: RUN: touch denied",
        "~denied: touch denied",
        "notice: Rewound: the last turn was taken back",
        "user: SAY: third",
    ]


@pytest.mark.parametrize("recording", ["claude-subagents", "codex-subagents", "codex-rewinds"])
def test_indexing_as_it_is_written_equals_indexing_it_whole(home, transcripts, recording):
    for moment in [*times(recording)[::2], None]:
        id = home.install(recording, moment)
        transcripts.scan(Scope())
    entries, details = home.read(recording.split("-")[0], id)
    said = [(node.entry.key, node.entry.under, node.entry.tool) for node in transcripts.tree(id)]
    assert sorted(said) == sorted((entry.key, entry.under, entry.tool) for entry in entries)
    assert transcripts.resolve(id).details.usage == details.usage


@pytest.fixture
def nested(home, transcripts):
    """Two subagents in the background, which write in turns. One has a subagent of its own."""
    home.say("c", user("go", uuid="go", parentUuid="start"), call("a", "Agent"), call("b", "Agent"))
    home.say("c", assistant("started"))
    home.subagent("c", "a", call("n", "Agent"), toolUseId="a", agentType="Explore")
    home.subagent("c", "b", assistant("b1"), toolUseId="b")
    transcripts.scan(Scope())
    home.subagent(
        "c", "0", assistant("deep\n\nword"), toolUseId="n", parentAgentId="a", spawnDepth=2
    )
    home.subagent("c", "a", assistant("a2"))
    transcripts.scan(Scope())
    return transcripts.tree("c")


def test_a_late_subagent_alone_makes_its_conversation_stale(home, transcripts, nested):
    assert not transcripts.stale(Scope())
    home.subagent("c", "b", call("x", command="dropdb quokka"), result("x", "dropped"))
    transcripts.scan(Scope())
    [hit] = transcripts.search("quokka")
    assert (hit.conversation.id, hit.conversation.turns, hit.subagent) == ("c", 1, "subagent")


def test_reading_order_from_anywhere_either_way(nested):
    routes = [node.route for node in nested]
    assert routes == sorted(routes) != sorted(routes, key=lambda route: route[-1])
    assert [nested.route(route[-1]) for route in routes] == routes
    calls = [node.route for node in nested if node.steps]
    for folded, start in product([None, *calls], [START, *routes, END]):
        shown = [one for one in routes if not folded or one[:-1][: len(folded)] != folded]
        before = [node.route for node in nested.backward(start, lambda call, f=folded: call != f)]
        after = [node.route for node in nested.onward(start, lambda call, f=folded: call != f)]
        assert before[::-1] + after == shown
        assert start not in shown or after[0] == start


def test_exports_nest_the_work(transcripts, nested):
    conversation = transcripts.resolve("c")
    entries = json.loads("".join(as_json(conversation, nested)))["entries"]
    assert [entry["kind"] for entry in entries] == ["user", "tool", "tool", "assistant"]
    inner, said = entries[1]["entries"]
    assert (said["text"], said["subagent"]) == ("a2", "Explore")
    assert inner["entries"][0]["text"] == "deep\n\nword"
    assert (
        "**Agent** (pending)\n\n> **Subagent: Explore**\n> \n> **Agent** (pending)\n>\n"
        "> > **Subagent: subagent**\n> > \n> > deep\n> > \n> > word\n>\n> a2\n\n**Agent**"
    ) in "".join(as_markdown(conversation, nested))


def test_a_subagent_is_rewound_with_its_call_even_while_it_works(home, transcripts, nested):
    home.say("c", user("instead", parentUuid="start"))
    transcripts.scan(Scope())
    home.subagent("c", "0", assistant("late"))
    transcripts.scan(Scope())
    *undone, notice, prompt = (node.entry for node in transcripts.tree("c"))
    assert all(entry.rewound and entry.turn == 1 for entry in undone)
    assert "late" in [entry.text for entry in undone]
    assert (notice.rewound, prompt.rewound, prompt.turn) == (False, False, 2)


def test_a_subagent_whose_log_is_ahead_of_its_parents(home, transcripts):
    home.say("c", user("go"))
    home.subagent("c", "a", assistant("early"), toolUseId="t")
    transcripts.scan(Scope())
    home.say("c", call("t", "Agent", description="Look"))
    transcripts.scan(Scope())
    assert tree_outline(transcripts, "c") == ["user: go", "pending: Look", "  assistant: early"]


def test_forgetting_takes_subagents_for_good(paths, home, transcripts, nested):
    home.subagent("c", "b", call("x", command="xylophonequartz"))
    transcripts.scan(Scope())
    transcripts.forget("c")
    home.subagent("c", "a", assistant("works on"))
    home.say("c", user("afresh"), call("t", "Agent", description="New"))
    home.subagent("c", "new", assistant("new work"), toolUseId="t")
    transcripts.scan(Scope())
    assert tree_outline(transcripts, "c") == [
        "user: afresh",
        "pending: New",
        "  assistant: new work",
    ]
    assert b"xylophonequartz" not in on_disk(paths)
