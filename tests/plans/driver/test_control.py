import json
import signal
import subprocess

import pytest
from a2a.types import ListTasksResponse, Role, TaskState
from google.protobuf import json_format

from tests.harness.product import PROGRAM, is_running
from tests.harness.waiting import until
from tests.inbox.receivers import webhook
from tests.plans.driver.running import bullets, endings, numbered, states, step

HOLD = 'echo $NAME >> $NAME.txt; echo $$ > "$HERE/pid"; await go; report'


@pytest.mark.slow
def test_a_gate_waits_in_the_inbox_across_a_restart(repository, termdeck):
    plans = repository
    with webhook() as hook:
        termdeck.configure(f'[notifications]\nurls = "json://127.0.0.1:{hook.port}"')
        id = plans.start(numbered(step("a", "[approval]"), step("b", "[approval]")))
        assert until(lambda: hook.received)[0]["title"] == f"run-{id} needs approval"
        termdeck.configure("")
    plans.until(lambda run: run["status"] == "input-required")
    (gate,) = termdeck.call("signals", pending=True)
    assert "Check: test -s " in gate["detail"]
    termdeck.kill_server()
    assert termdeck.call("signals", pending=True) == [gate] and plans.calls() == []

    termdeck.call("deny", request=gate["id"])
    assert states(plans.wait()) == {"a": "failed", "b": "submitted"}
    plans.call("retry")
    plans.until(lambda run: run["status"] == "input-required")
    termdeck.call("approve", request=termdeck.call("signals", pending=True)[0]["id"])
    plans.until(lambda run: states(run)["b"] == "input-required")
    plans.call("approve")
    assert plans.wait()["status"] == "completed" and plans.calls() == ["a", "b"]
    assert termdeck.call("signals", pending=True) == []


@pytest.mark.slow
def test_pause_note_and_a_fix_by_hand_reach_the_next_step(plans):
    plans.init()
    plans.script(a=HOLD)
    plans.start(numbered(step("a"), "b `accept: test -e by-hand`"))
    plans.await_call("a")
    plans.call("pause")
    plans.release()
    run = plans.wait()
    assert (run["status"], states(run)) == ("paused", {"a": "completed", "b": "submitted"})

    plans.call("note", text="Prefer tabs")
    subprocess.run(["touch", "by-hand"], cwd=run["worktree"], check=True)
    plans.call("resume")
    run = plans.wait()
    assert run["status"] == "completed" and "- Prefer tabs" in plans.prompt("b")
    assert plans.subjects(run) == ["a", "Keep the changes that were made by hand", "b"]


@pytest.mark.slow
def test_ctrl_c_leaves_the_run_and_cancel_ends_it_keeping_the_work(plans):
    plans.init()
    plans.script(a=HOLD)
    plans.write(numbered(step("a"), step("b")))
    words = [PROGRAM, "plan", "run", "PLAN.md", "--agent-command", plans.worker]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as front:
        plans.await_call("a")
        front.stdout.readline()
        front.send_signal(signal.SIGINT)
        assert b"goes on in the background" in front.communicate()[1]
    assert front.returncode == 130 and plans.status()["status"] == "working"

    plans.call("cancel")
    run = plans.status()
    assert (run["status"], states(run)) == ("canceled", {"a": "canceled", "b": "canceled"})
    assert endings(run["steps"][0]) == ["cancelled"] and plans.subjects(run) == []
    assert not is_running(int((plans.scripts / "pid").read_text()))

    plans.release()
    plans.call("resume")
    assert plans.show(plans.wait(), "a.txt") == "a\na\n"


@pytest.mark.slow
def test_retry_skip_and_the_export(plans):
    plans.init()
    plans.script(a="[ $TRY = 2 ] && echo a > a.txt; report", b="report 'no luck'", c=HOLD)
    run = plans.run(bullets(step("a"), step("b")) + numbered(step("c"), step("d")), attempts=1)
    assert "more than one step" in plans.refusal("skip")
    plans.call("retry", run="s1.1")
    assert states(plans.wait())["a"] == "completed"
    plans.call("skip", run=run["id"])
    plans.await_call("c")
    plans.call("skip", run=run["id"], step="S2.1")

    assert "2 skipped" in plans.termdeck.run("plan", "watch", status=1).stdout
    run = plans.status()
    assert states(run) == {"a": "completed", "b": "skipped", "c": "skipped", "d": "completed"}
    assert plans.files(run) == ["PLAN.md", "README", "a.txt", "d.txt"]

    exported = json.loads(plans.call("export"))
    tasks = json_format.ParseDict(exported, ListTasksResponse()).tasks
    done, dropped = TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_CANCELED
    assert [task.status.state for task in tasks] == [done, dropped, dropped, done]
    reply = tasks[1].history[1]
    assert (reply.role, reply.parts[0].text) == (Role.ROLE_AGENT, "no luck")
    assert tasks[0].artifacts[1].parts[0].data.struct_value["checks"][0]["passed"]


def test_what_cannot_run_is_refused_before_anything_is_made(plans):
    termdeck = plans.termdeck
    plans.init()
    plans.configure('[agents.absent]\nprogram = "no-such-agent"\ninstall = "get it"')
    plans.write(numbered(step("a"), "b"))
    for words, status, said in [
        (["PLAN.md", "--agent", "absent"], 1, "install it with `get it`"),
        (["PLAN.md", "--agent-command", "x", "--jobs", "0"], 2, "from 1 to 32"),
    ]:
        assert said in termdeck.run("plan", "run", *words, status=status).stderr
    assert "is empty" in plans.refusal("run", file="PLAN.md", agent_command=" ")
    assert "or else --goal" in plans.refusal("run", file="PLAN.md", goal="x")
    assert "no steps" in plans.refusal("run", file="README", agent_command="x")
    shown = termdeck.run("plan", "run", "PLAN.md", "--agent-command", "work", "--dry-run").stdout
    assert "s1.1  worker: work" in shown and "s1.2  reviewer: work" in shown
    assert plans.call("list") == [] and plans.git("branch") == "* main\n"
