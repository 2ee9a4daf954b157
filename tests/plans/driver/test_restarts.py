import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deck.restore.rebooting import reboot
from tests.harness.agents import install_fake
from tests.harness.product import is_running
from tests.harness.waiting import until
from tests.plans.driver.running import bullets, endings, numbered, states, step

pytestmark = pytest.mark.slow

KILLS = 20


def test_twenty_kills_of_the_server_lose_and_repeat_no_step(repository, termdeck):
    plans, chance = repository, random.Random(6)
    names = [f"n{number}" for number in range(16)]
    check = '`accept: sleep 0.1; test -n "$API_KEY"`'
    steps = [step(name, check) for name in names]
    groups = [(numbered, bullets)[n // 4 % 2](*steps[n : n + 4]) for n in range(0, 16, 4)]
    plans.write("".join(groups) + numbered(step("last"), heading="End"))
    plans.script(last="await go; echo last > last.txt; report")
    words = ["plan", "run", "PLAN.md", "--agent-command", plans.worker, "--detach"]
    termdeck.call("ls")
    id = termdeck.run(*words, env={"API_KEY": "only-in-memory"}).stdout.strip()
    events = termdeck.paths.data / "runs" / id / "events.jsonl"

    for _ in range(KILLS):
        # The moment is random within the driver's work, however slow the machine is.
        size = events.stat().st_size
        termdeck.call("server status")
        until(lambda size=size: "last" in plans.calls() or events.stat().st_size > size)
        time.sleep(chance.uniform(0, 0.08))
        termdeck.kill_server()
    plans.release()

    run = plans.wait()
    assert run["status"] == "completed", run["reason"]
    assert sorted(plans.calls()) == sorted([*names, "last"]) == sorted(plans.subjects(run))
    assert all(plans.show(run, f"{name}.txt") == f"{name}\n" for name in names)
    assert {one["attempts"] for one in run["steps"]} == {1}
    stored = (path for path in termdeck.paths.data.rglob("*") if path.is_file())
    assert not any(b"only-in-memory" in path.read_bytes() for path in stored)


def test_after_a_reboot_a_dead_worker_is_reclaimed(repository, termdeck):
    plans = repository
    plans.script(b="echo $TRY >> b.txt; touch $HERE/wrote; [ $TRY = 1 ] && sleep 600; report")
    plans.start(numbered(step("a"), step("b"), step("c")), attempts=1)
    until((plans.scripts / "wrote").exists)

    reboot(termdeck)
    termdeck.run("plan", "status")
    until(lambda: "c" in plans.calls())

    run = plans.wait()
    assert set(states(run).values()) == {"completed"} and plans.calls() == ["a", "b", "b", "c"]
    assert endings(run["steps"][1]) == ["cancelled", "reported"]
    assert plans.show(run, "b.txt") == "1\n2\n"


def test_a_long_interactive_worker_is_reminded_and_starts_fresh_when_the_keeper_dies(
    repository, termdeck
):
    plans = repository
    install_fake(termdeck, "[plans]\nreminder_seconds = 0.3")
    held = f"HOLD: {plans.scripts}/go\n\n   SAY: <<<BEGIN>>>\\ndone\\n<<<END>>>"
    plans.start(numbered(f"a `accept: true`\n\n   {held}"), agent="fake", attempts=1)
    session = plans.until(lambda run: run["steps"][0]["session"])["steps"][0]["session"]
    termdeck.see(session, "stay on the step")

    os.kill(termdeck.call("server status")["keeper_pid"], signal.SIGKILL)
    plans.until(lambda run: len(run["steps"][0]["history"]) == 2)
    plans.release()

    (one,) = plans.wait()["steps"]
    assert (one["state"], endings(one)) == ("completed", ["cancelled", "reported"])
    assert len({attempt["outcome"]["conversation"] for attempt in one["history"]}) == 2
    assert not termdeck.paths.checkpoints.exists()


def test_a_runs_secrets_outlive_the_server_and_never_reach_the_disk(
    repository, termdeck, monkeypatch
):
    repository.configure('[restore]\nsecret_variables = ["ACME_*"]')
    monkeypatch.setenv("ACME_SHOP", "open-sesame")
    repository.script(a="await go; echo a > a.txt; report", b='echo "$ACME_SHOP" > b.txt; report')
    repository.start(numbered(step("a"), step("b")))
    repository.await_call("a")
    monkeypatch.delenv("ACME_SHOP")
    termdeck.kill_server()
    repository.release()
    run = repository.wait()
    assert repository.show(run, "b.txt") == "open-sesame\n"
    databases = termdeck.paths.data.glob("termdeck.db*")
    assert b"open-sesame" not in b"".join(file.read_bytes() for file in databases)


def test_a_landing_that_dies_with_its_server_leaves_no_check_running(repository, termdeck):
    plans = repository
    plans.run(numbered(step("a")))
    pid, before = plans.scripts / "pid", plans.git("rev-parse", "main")
    plans.configure(f"[plans]\ncheck = 'echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 600'")
    with ThreadPoolExecutor() as pool:
        merging = pool.submit(termdeck.run, "plan", "merge", status=1)
        until(pid.exists)
        termdeck.kill_server()
        merging.result()

    until(lambda: termdeck.call("ls") == [] and not is_running(int(pid.read_text())))
    assert plans.git("rev-parse", "main") == before
    plans.call("merge", no_check=True)
    assert (plans.folder / "a.txt").exists()
