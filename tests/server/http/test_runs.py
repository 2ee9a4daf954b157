import json
import re

import pytest

from termdeck.commands.declared.runs import RUN_ARGUMENTS
from tests.harness.waiting import until
from tests.plans.driver.running import Plans, numbered, record, step

pytestmark = pytest.mark.slow


def test_runs_as_a_ralphterm_client_sees_them(termdeck, api):
    plans = Plans(termdeck)
    plans.write(numbered(step("one"), step("two")))
    plans.init()
    plans.script(one="await go; echo one > one.txt; report")
    asked = {"plan_path": "PLAN.md", "agent_command": plans.worker}
    for wrong in ({"plan_path": "NONE.md"}, {"require_review": True}, {"agent": "claude"}):
        api.post("/v1/runs", 400, **asked | wrong)
    empty, dry = api.post("/v1/runs"), api.post("/v1/runs", **asked, dry_run=True)
    assert (empty["status"], empty["phase"], dry["status"]) == ("created", "planning", "succeeded")
    assert "two" in api.get(f"/v1/runs/{dry['id']}/summary")
    assert not (plans.scripts / "calls").exists()

    stopped = api.post("/v1/runs", **asked, workspace_id="aside")
    api.await_fields(f"/v1/runs/{stopped['id']}", status="running", phase="executing")
    api.post(f"/v1/runs/{stopped['id']}/cancel", 202)
    api.await_fields(f"/v1/runs/{stopped['id']}", status="failed", state="canceled")
    assert stopped["branch"].startswith("termdeck/")

    (plans.scripts / "go").touch()
    stream = api.socket("/v1/events")
    made = api.post("/v1/runs", **asked, repo_path=str(plans.folder), agent_timeout_ms=60_000)
    run = f"/v1/runs/{made['id']}"
    assert re.fullmatch(r"unix-ms:\d{13}", made["created_at"])
    stream.await_message("run", lambda event: event["status"] == "completed")
    assert api.get(run)["status"] == "succeeded"
    assert (plans.folder / "two.txt").exists()
    assert [one["id"] for one in api.get("/v1/runs")] == [
        one["id"] for one in (made, stopped, dry, empty)
    ]
    events = api.get(f"{run}/events")
    done = [one for one in events if one["type"] == "task_succeeded"]
    assert [(one["task_number"], one["attempt"]) for one in done] == [(1, 1), (2, 1)]
    assert done[0]["artifact_path"] in api.get(f"{run}/progress")
    assert "test -s one.txt" in api.get(f"{run}/progress/{done[0]['artifact_path']}")
    assert "+two" in api.get(f"{run}/diff")
    assert "2 of 2 steps done" in api.get(f"{run}/summary")
    assert [one["verified"] for one in api.get(f"{run}/summary.json")["steps"]] == [True, True]
    (termdeck.paths.data / "runs" / made["id"] / "link").symlink_to(plans.folder / "README")
    for outside in ("link", "..%2F..%2Ftermdeck.db"):
        api.get(f"{run}/progress/{outside}", 404)
    api.post(f"{run}/cancel", 409)

    held = f"test -e three.txt && until [ -e {plans.scripts}/reviewed ]; do sleep 0.05; done"
    plans.script(reviewer="await never")
    id = plans.start(numbered(f"three `accept: {held}`"), review_command=plans.worker)
    api.await_fields(f"/v1/runs/{id}", phase="validating")
    plans.release("reviewed")
    api.await_fields(f"/v1/runs/{id}", phase="reviewing")
    plans.call("cancel")


def test_a_run_is_steered(termdeck, api):
    plans = Plans(termdeck)
    plans.write(numbered(step("one"), step("two", "[approval]"), step("three")))
    plans.init()
    plans.script(one="await go; echo one > one.txt; report", three="report")
    made = api.post(
        "/v1/runs", plan_path="PLAN.md", agent_command=plans.worker, max_review_retries=0
    )
    run = f"/v1/runs/{made['id']}"
    plans.await_call("one")
    api.post(f"{run}/pause", 202)
    plans.release()
    plans.until(lambda status: status["steps"][0]["verified"] and status["status"] == "paused")
    assert (api.get(run)["status"], plans.calls()) == ("running", ["one"])
    api.post(f"{run}/resume", 202)
    until(lambda: api.ask("POST", f"{run}/approve").status == 202)
    api.await_fields(run, status="failed")
    api.post(f"{run}/retry", 202)
    plans.await_call("three", 2)
    api.await_fields(run, status="failed")
    api.post(f"{run}/skip", 202, step=api.get(f"{run}/summary.json")["steps"][2]["id"])
    api.await_fields(run, state="completed", status="failed", done=2)


def test_a_request_takes_all_that_plan_run_takes(termdeck, api):
    def taken(path):
        body = api.get("/v1/openapi.json")["paths"][path]["post"]["requestBody"]
        return body["content"]["application/json"]["schema"]["properties"].keys()

    assert taken("/v1/runs") >= {one.name for one in RUN_ARGUMENTS}
    assert taken("/v1/runs/{run}/retry") >= {"agent", "model", "permission", "allow", "edits"}
    plans = Plans(termdeck)
    plans.init()
    asked = {"goal": "one `accept-file: two.txt`", "agent_command": plans.worker, "attempts": 1}
    assert "not both" in api.post("/v1/runs", 400, **asked, max_review_retries=1)["error"]
    made = api.post("/v1/runs", **asked, permission="full", allow=["npm ci"], max_cost=2, jobs=2)
    run = f"/v1/runs/{made['id']}"
    api.await_fields(run, status="failed")
    options = json.loads(record(plans.status(), "request.json"))["options"]
    given = {"permission": "full", "allow": ["npm ci"], "max_cost": 2, "jobs": 2}
    assert options == options | given | {"in_place": False, "no_review": False}
    assert api.get(f"{run}/report")["doubts"][0]["kind"] == "failed"

    other = "touch two.txt; " + plans.worker
    assert "the worker is now" in api.post(f"{run}/retry", 202, agent_command=other)["result"]
    api.await_fields(run, status="succeeded")


def test_a_run_succeeds_only_when_every_step_is_verified(termdeck, api):
    plans = Plans(termdeck)
    plans.write(numbered("one `accept: true`"))
    plans.init()
    plans.script(reviewer="report 'No opinion.'")
    for asked, status in (({}, "failed"), ({"no_review": True}, "succeeded")):
        made = api.post(
            "/v1/runs", plan_path="PLAN.md", agent_command=plans.worker, workspace_id="w", **asked
        )
        api.await_fields(f"/v1/runs/{made['id']}", state="completed", status=status)
