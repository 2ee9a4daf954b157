import pytest

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.formats import log_format
from termdeck.core.conversation import Usage
from tests.agents.logs.homes import assistant, call, outline, result, user

TEAMMATE = '<teammate-message teammate_id="amy" color="blue">\nhello\n</teammate-message>'
FROM_A_SESSION = """Another Claude session sent a message:
<cross-session-message from="uds:/tmp/1.sock" from-name="docs">
<agent-message from="a1">
ready
</agent-message>
</cross-session-message>

This was not typed by your user."""


def queued(prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt, **fields}
    return {"type": "attachment", "attachment": attachment}


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (user("hidden", isSidechain=True), []),
        (user("hidden", isMeta=True), []),
        (user("<system-reminder>hidden</system-reminder>\nhello"), ["user: hello"]),
        (
            user("a <system-reminder>b</system-reminder>?"),
            ["user: a <system-reminder>b</system-reminder>?"],
        ),
        (user('<pasted_content id="1">\nlong\n</pasted_content>'), ["user: long"]),
        (user([{"type": "image"}, {"type": "text", "text": "see"}]), ["user: [image]\nsee"]),
        (user("<command-name>/clear</command-name>"), ["notice: /clear"]),
        (user(TEAMMATE), ["notice: Message from amy:\nhello"]),
        (user(TEAMMATE, origin={"kind": "human"}), [f"user: {TEAMMATE}"]),
        (user(f"What is {TEAMMATE}?"), [f"user: What is {TEAMMATE}?"]),
        (user(FROM_A_SESSION, isMeta=True), ["notice: Message from docs:\nready"]),
        (user("Go on", promptSource="system"), ["notice: Go on"]),
        (queued("typed", commandMode="prompt"), ["user: typed"]),
        (queued(TEAMMATE, commandMode="prompt"), ["notice: Message from amy:\nhello"]),
        (queued("<task-notification><summary>Built</summary>"), ["notice: Built"]),
        (assistant([{"type": "thinking", "thinking": "hm"}]), ["thinking: hm"]),
    ],
)
def test_only_what_was_said_is_read(home, record, expected):
    home.say("c", record)
    assert outline(home.read("claude", "c")[0]) == expected


def test_a_response_in_several_records_counts_once(home):
    usage = {"input_tokens": 10, "output_tokens": 1, "cache_read_input_tokens": 100}
    home.say(
        "c",
        assistant("a", id="m1", usage=usage),
        assistant("b", id="m1", usage=usage | {"output_tokens": 7}),
        assistant("c", id="m2", usage=usage),
    )
    assert home.read("claude", "c")[1].usage == Usage(20, 8, 200)


def test_results_find_their_calls_and_a_new_prompt_ends_the_rest(home):
    home.say("c", *(call(id, command=id) for id in "abc"), result("c", "3"), result("a", "1"))
    home.say("c", user("next"))
    entries, _ = home.read("claude", "c")
    assert outline(entries) == ["ok: a", "interrupted: b", "ok: c", "user: next"]
    assert [entry.tool.result for entry in entries[:3]] == ["1", "", "3"]


def test_an_edit_shows_what_was_asked_and_then_what_was_done(home):
    home.say("c", call("e", "Edit", file_path="x.py", old_string="a\nb", new_string="a\nc"))
    assert home.read("claude", "c")[0][0].tool.diff.endswith("@@ -1,2 +1,2 @@ …\n a\n-b\n+c\n")
    hunk = {"oldStart": 8, "oldLines": 1, "newStart": 8, "newLines": 1, "lines": ["-b", "+c"]}
    home.say("c", result("e", "", toolUseResult={"filePath": "x.py", "structuredPatch": [hunk]}))
    assert home.read("claude", "c")[0][0].tool.diff.endswith("@@ -8,1 +8,1 @@\n-b\n+c\n")


def rewinds(home, *records):
    home.say("c", *records)
    claude = log_format("claude")
    return [
        one.first for batch in claude.read(claude.locate("c", home.env)) for one in batch.rewinds
    ]


def test_a_rewind_to_the_very_start(home):
    first = {"turnPosition": {"promptIndex": 1}}
    assert rewinds(home, user("a", uuid="a", **first), user("b"), user("c", **first)) == ["a"]


def test_a_branch_or_a_repeated_record_is_no_rewind(home):
    prompt = user("b", uuid="b", parentUuid="r")
    assert not rewinds(
        home,
        user("a", uuid="a", parentUuid="start"),
        assistant("reply", uuid="r", parentUuid="a"),
        prompt,
        {"type": "progress", "uuid": "p", "parentUuid": "r"},
        user("unanswered", uuid="c", parentUuid="b"),
        user("next", uuid="d", parentUuid="c"),
        prompt,
    )


def test_the_users_title_wins(home):
    automatic = {"type": "ai-title", "aiTitle": "Automatic"}
    home.say("c", automatic, {"type": "custom-title", "customTitle": "Mine"}, automatic)
    assert home.read("claude", "c")[1].title == "Mine"


def test_a_line_past_the_limit_is_named_and_skipped(home, monkeypatch):
    monkeypatch.setattr(jsonl, "LONGEST_LINE", 1 << 20)
    home.say("c", user("x" * (2 << 20)), user("after"))
    assert outline(home.read("claude", "c")[0]) == [
        "notice: A record of more than 1 MB was left out",
        "user: after",
    ]
