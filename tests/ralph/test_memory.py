"""Resuming, compaction, and checkpoints."""

import os
import subprocess
from pathlib import Path

import pytest

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.core.checkpoint import Position
from termdeck.core.conversation import EntryKind
from termdeck.ralph.conversation_logs import ConversationLogs
from termdeck.ralph.rollback import current_position, roll_back
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import Scope
from tests.agents.logs.homes import stored
from tests.harness.product import PROGRAM
from tests.ralph.scripted import SUMMARY, Turn, call, done


def only_log(ralph):
    [found] = ralph.json("sessions", "list")
    return Path(found["log"])


@pytest.mark.slow
def test_200_turns_with_compaction_a_kill_and_a_resume(ralph, model, paths):
    ralph.configure(
        "[compaction]\nmax_context_tokens = 4000\n[guardrails]\nmax_tokens_per_session = 9000000"
    )
    ralph.write("page", "words " * 100)
    steps = [call("read_file", f"Step {number}.", path="page") for number in range(1, 200)]
    steps[59] = Turn("Step 60.", [*steps[0].calls, ("run_command", {"cmd": "kill -9 $PPID"})])
    model.script(*steps, done())
    words = ["--deepseek", "--no-confirm", "--max-turns", "200"]
    killed = subprocess.run([PROGRAM, "ralph", *words, "Read on"], capture_output=True, text=True)
    assert killed.returncode == -9 and "[compact]" in killed.stdout
    assert "resumed at turn 60" in ralph(*words[1:], "--resume").out

    resumed = model.requests[60].body["messages"]
    results = [one["content"] for one in resumed if one["role"] == "tool"]
    assert results[-2].startswith("words") and "interrupted" in results[-1]
    assert len(model.requests) == 200 and len(model.summaries) > 10
    assert max(len(one.text) for one in model.requests) // 4 < 4000
    for number, request in list(enumerate(model.requests))[3:]:
        kept = [f"Step {number - back}." for back in range(3)]
        assert all(text in request.text for text in ["Read on", *kept])
    assert SUMMARY in model.requests[-1].text and SUMMARY in model.summaries[-1].text

    transcripts = Transcripts(paths, {name: os.environ[name] for name in ("XDG_DATA_HOME", "HOME")})
    transcripts.scan(Scope())
    [conversation] = transcripts.conversations()
    said = [
        one.text for one in stored(transcripts, conversation.id) if one.kind is EntryKind.ASSISTANT
    ]
    assert said == [*(step.text for step in steps), "All done."]
    assert (conversation.agent, conversation.details.folder) == ("ralph", str(ralph.folder))


@pytest.mark.parametrize(
    ("settings", "compacts"),
    [
        ("", False),
        ("[providers.anthropic]\ncontext_window = 10000", True),
        ("[compaction]\nthreshold_pct = 12", False),
        ("[compaction]\nthreshold_pct = 12\nmax_context_tokens = 64000", True),
        ("[compaction]\nmax_context_tokens = 5000\nenabled = false", False),
    ],
)
def test_the_threshold_and_what_outlasts_a_summary(ralph, model, settings, compacts):
    ralph.configure(settings)
    ralph.write("AGENTS.md", "House rules")
    (notes := ralph.folder.parent / "notes").write_text("Background")
    model.script(*(Turn(f"Step {n}", [("list_dir", {})] * 2, tokens=2000 * n) for n in range(1, 5)))
    model.script(done())
    ralph("--anthropic", "--context", notes, "The task")
    last = model.requests[-1].text
    assert (len(model.summaries), "Step 1" not in last) == (compacts, compacts)
    assert all(text in last for text in ("The task", "Background", "House rules", "Step 2"))


@pytest.mark.parametrize("provider", ["deepseek", "anthropic"])
def test_a_log_that_is_cut_anywhere_resumes_with_a_valid_history(ralph, model, provider):
    model.script(Turn("Both.", [("list_dir", {})] * 2), done())
    ralph("--deepseek", "go")
    log = only_log(ralph)
    data = log.read_bytes()
    ends = [place + 1 for place, byte in enumerate(data) if byte == 10]
    for end in [*ends, ends[3] - 9]:
        log.write_bytes(data[:end])
        model.script(done())
        ralph(f"--{provider}", "--resume", "and more")
        assert "and more" in model.requests[-1].text and only_log(ralph) == log


@pytest.mark.parametrize(
    "damage", [b"\0\0\n", b"[]\n", b'{"type": "reply"}\n', b'{"type": "rollback", "to": 99}\n']
)
def test_a_damaged_conversation_warns_and_is_left_as_it_is(ralph, model, damage):
    model.script(done(), done())
    ralph("go")
    log = only_log(ralph)
    log.write_bytes(damaged := log.read_bytes() + damage)
    assert ralph.json("sessions", "list")[0]["status"] == "damaged"
    assert "--new-session" in ralph("--resume", "on", status=1).err
    assert "is damaged; this is a new one" in ralph("anew").out
    assert log.read_bytes() == damaged


def test_ctrl_c_saves_and_the_conversation_is_offered(ralph, model, paths):
    def interrupted(prompt):
        model.script(call("run_command", cmd="kill -INT $PPID; sleep 600"))
        return ralph("--no-confirm", "--new-session", prompt, status=130)

    assert "--resume" in interrupted("first task").err
    model.script(done())
    assert "would go on with an interrupted" in ralph("other").out
    assert "first task" not in model.requests[-1].text
    interrupted("second task")
    ralph.configure("[session]\nauto_resume = true")
    model.script(done())
    ralph("and then")
    assert "second task" in model.requests[-1].text


def test_one_ralph_at_a_time_has_a_conversation_but_it_can_be_forked(ralph, model, paths):
    model.script(done(), done(), done())
    ralph("first")
    id = only_log(ralph).stem
    with ConversationLogs(paths).held(id):
        assert "--fork" in ralph("--resume", id, "more", status=1).err
        assert "Removed 0" in ralph("sessions", "clean", "--older-than", 0).out
        ralph("--resume", id[:6], "--fork", "aside")
        assert "first" in model.requests[-1].text
    os.chdir(ralph.folder.parent)
    assert str(ralph.folder) in ralph("--resume", id, "more").out
    assert "aside" not in model.requests[-1].text


def test_a_checkpoint_holds_the_files_and_the_conversation(careful_ralph, model, paths):
    ralph = careful_ralph
    ralph.write(".gitignore", "*.local\n")
    ralph.write("mine.local", "precious")
    writes = [
        ("write_file", {"path": name, "content": "new"}) for name in ("a.local", "mine.local")
    ]
    ralph.write("other.local", "dear")
    model.script(Turn(calls=writes), call("run_command", cmd="rm ot*.local >b.local"), done())
    ralph("--no-confirm", "Wreck it")
    history = CheckpointHistory.of(open_database(paths.database, MIGRATIONS), paths, ralph.folder)
    titles = [one.title for one in reversed(history.checkpoints())]
    assert titles == [
        *(
            "before: ralph starts",
            "before: overwrite mine.local",
            "before: rm ot*.local >b.local",
            "before: Wreck it",
            "Wreck it",
        )
    ]
    ralph("checkpoint", "revert", "1", input="y\n")
    left = {path.name: path.read_text() for path in ralph.folder.glob("*.local")}
    assert left == {"mine.local": "precious", "other.local": "dear"}
    model.script(done())
    ralph("--resume", "Start over")
    assert "Wreck it" not in model.requests[-1].text


def test_a_rollback_can_be_rolled_back(ralph, model, paths):
    model.script(done(), done(), done())
    ralph("first")
    early = current_position(paths, Position(only_log(ralph).stem, ""))
    ralph("--resume", "second")
    late = current_position(paths, early)
    assert roll_back(paths, early).endswith("back after turn 1.")
    assert roll_back(paths, late).endswith("back after turn 2.")
    ralph("--resume", "third")
    assert "second" in model.requests[-1].text
    for lost in (Position("none", "1"), Position(early.conversation, "999")):
        assert "stays as it is" in roll_back(paths, lost)


def test_named_and_automatic_checkpoints(careful_ralph, model):
    ralph = careful_ralph
    model.script(call("write_file", path="a", content=""), done())
    out = ralph("--checkpoint", "safe", "--auto-checkpoint", "go").out
    assert "[checkpoint] 1 safe\n" in out and "[checkpoint] 2 before: create a\n" in out
    assert "already named safe" in ralph("--checkpoint", "safe", "go", status=1).err


def test_old_checkpoints_are_pruned_with_no_server(careful_ralph, model, paths):
    ralph = careful_ralph
    ralph.configure("[checkpoints]\nkeep_count = 1")
    model.script(call("write_file", path="a", content=""), done())
    assert "[checkpoint] 1 before: ralph starts" in ralph("go").out
    history = CheckpointHistory.of(open_database(paths.database, MIGRATIONS), paths, ralph.folder)
    assert [one.title for one in history.checkpoints()] == ["go", "before: go"]


def test_a_workspace_without_checkpoints_warns_once(careful_ralph, model):
    model.script(call("write_file", path="a", content=""), done())
    out = careful_ralph("--workspace", os.environ["HOME"], "go").out
    assert out.count("cannot be undone") == 1
