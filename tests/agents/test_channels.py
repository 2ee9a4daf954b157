"""What hooks, events and logs say, as requests; and what goes back."""

import pytest

from termdeck.agents.channel import read_hook
from termdeck.agents.opencode.requests import permission_request, subagent_of
from termdeck.agents.target_files import after_change, read_targets
from termdeck.core.answer import Answer
from termdeck.core.errors import UsageError
from termdeck.core.signal import Takes


def permission(tool, arguments, **more):
    return read_hook({"tool_name": tool, "tool_input": arguments, **more}, {"a1": "Tidy up"})


def decision(call, *answers):
    return call.output(answers)["hookSpecificOutput"]["decision"]


def form(properties, required=()):
    schema = {"properties": properties, "required": list(required)}
    payload = {"hook_event_name": "Elicitation", "message": "Well?", "requested_schema": schema}
    return read_hook(payload | {"mcp_server_name": "notes"}, {})


def test_a_form_of_too_many_fields_is_left_to_the_agent():
    assert len(form({f"f{number}": {} for number in range(100)}).requests) == 100
    assert form({f"f{number}": {} for number in range(101)}) is None


def test_only_the_shell_tool_has_a_command():
    (request,) = permission("mcp__db__run", {"command": "ls", "as": "root"}).requests
    assert (request.text, request.command) == ("mcp__db__run", "")
    assert request.detail == "command: ls\nas: root"


def test_questions_asked_together_are_answered_together():
    questions = [{"question": "A?"}, {"question": "B?", "multiSelect": True}]
    call = permission("AskUserQuestion", {"questions": questions})
    assert [Takes.SEVERAL in one.takes for one in call.requests] == [False, True]
    given = decision(call, Answer("answer", "1"), Answer("answer", "x, y", (0, 1)))
    assert given["updatedInput"]["answers"] == {"A?": "1", "B?": "x, y"}


def test_a_subagent_is_named_with_its_task_and_has_no_dialog():
    call = permission("Bash", {"command": "ls"}, agent_id="a1", agent_type="Explore")
    assert (call.requests[0].subagent, call.in_pane) == ("Explore (Tidy up)", False)


def test_always_grants_only_what_it_says():
    rule = {"toolName": "Bash", "ruleContent": "make *"}
    said = {"type": "addRules", "behavior": "allow", "rules": [rule], "destination": "session"}
    unsaid = [
        {"type": "setMode", "mode": "bypassPermissions", "destination": "session"},
        {"type": "somethingNew", "destination": "session"},
        said | {"destination": "elsewhere"},
    ]
    call = permission("Bash", {"command": "make"}, permission_suggestions=[*unsaid, said])
    assert call.requests[0].always == "Bash(make *), for this session"
    assert decision(call, Answer("always"))["updatedPermissions"] == [said]
    assert "updatedPermissions" not in decision(call, Answer("approve"))


@pytest.mark.parametrize("content", ["kept\nnew\n", ""])
def test_overwriting_a_file_shows_what_would_be_lost(tmp_path, content):
    def asked():
        arguments = {"file_path": file.name, "content": content}
        return permission("Write", arguments, cwd=str(tmp_path)).requests[0]

    file = tmp_path / "notes.txt"
    assert "replaces" not in asked().detail
    file.write_text("kept\nprecious\n")
    assert "-precious" in asked().diff.splitlines()
    assert "+kept" not in asked().diff.splitlines()
    file.write_text("x" * (2 << 20))
    assert "is not shown" in asked().detail


def test_an_edit_of_a_changed_file_shows_the_change_that_it_may_lose(tmp_path):
    file = tmp_path / "a.py"
    file.write_text("one\n")
    arguments = {"file_path": "a.py", "old_string": "one", "new_string": "two"}
    (request,) = permission("Edit", arguments).requests
    then = read_targets(request, str(tmp_path))
    file.write_text("one\n")
    assert not read_targets(request, str(tmp_path))["a.py"].differs_from(then["a.py"])
    file.write_text("one\nmine\n")
    renewed = after_change(request, ["a.py"], then, read_targets(request, str(tmp_path)))
    changes = [line for line in renewed.diff.splitlines() if line[1:] in ("one", "two", "mine")]
    assert (changes, renewed.complete) == ([" one", "-mine", "-one", "+two"], False)


def test_a_form_s_answers_become_values_of_the_right_types():
    call = form(
        {
            "port": {"type": "integer"},
            "size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}]},
            "tags": {"type": "array", "items": {"enum": ["a", "b", "c"]}},
            "note": {"type": "string"},
        },
        required=["port", "size", "tags"],
    )
    assert [one.choices for one in call.requests] == [
        (),
        ("Small",),
        ("a", "b", "c"),
        ("Leave it empty",),
    ]
    picks = [Answer("answer", "", places) for places in ((0,), (0, 2), (0,))]
    result = call.output([Answer("answer", "80"), *picks])["hookSpecificOutput"]
    assert result["content"] == {"port": 80, "size": "s", "tags": ["a", "c"]}


@pytest.mark.parametrize(
    ("field", "text", "problem"),
    [
        ({"type": "integer"}, "1.5", "takes a whole number"),
        ({"type": "number"}, "inf", "takes a number"),
        ({"type": "number", "maximum": 9}, "10", "at most 9"),
        ({"type": "string", "minLength": 3}, "ab", "at least 3 characters"),
    ],
)
def test_a_value_that_does_not_fit_its_field_is_refused(field, text, problem):
    with pytest.raises(UsageError, match=problem):
        form({"x": field}, ["x"]).output([Answer("answer", text)])


def test_a_form_with_no_fields_is_an_approval():
    call = form({})
    assert call.requests[0].kind == "approval"
    assert call.output([Answer("approve")])["hookSpecificOutput"]["action"] == "accept"
    assert call.output([Answer("deny")])["hookSpecificOutput"]["action"] == "decline"


def test_opencode_s_mcp_request_is_complete_only_with_its_arguments():
    asked = {"permission": "my_notes_save", "patterns": ["*"]}
    call = {"tool": "my_notes_save", "state": {"input": {"text": "milk"}}}
    request = permission_request(asked, call, ["my", "my.notes"])
    assert (request.mcp_tool, request.detail) == ("mcp__my_notes__save", "text: milk")
    assert request.complete
    assert not permission_request(asked, {}, ["my.notes"]).complete


def test_opencode_s_subagent_is_named_and_its_own_session_is_not():
    session = {"title": "Tidy up (@general subagent)", "agent": "general"}
    assert subagent_of(session) == ""
    assert subagent_of(session | {"parentID": "ses_1"}) == "general (Tidy up)"
