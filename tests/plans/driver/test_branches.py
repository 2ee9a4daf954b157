import json
import re
from pathlib import Path

import pytest

from termdeck.core.errors import TermdeckError
from tests.plans.driver.running import bullets, by_title, numbered, record, states, step

pytestmark = pytest.mark.slow

TASKS = """\
## Validation Commands\r
- `test -e README`\r
\r
### Task 1: old\r
- [x] long done\r
\r
### Task 2: one\r
- [ ] write it  \r
\r
### Task 3: two\r
*   [ ] write it too"""


def test_a_plan_becomes_a_branch_and_the_dirty_checkout_stays_as_it_is(repository, termdeck):
    plans, folder = repository, repository.folder
    plan = TASKS.encode()
    (folder / "PLAN.md").write_bytes(plan)
    (folder / "README").write_text("staged\n")
    plans.git("add", "README")
    (folder / "README").write_text("dirty\n")
    before = plans.git("status", "--porcelain"), (folder / ".git" / "index").read_bytes()
    plans.script(
        one="""env > "$HERE/env"; echo one > one.txt; git checkout -qb stray
        echo "Use SQLite" >> "$TERMDECK_DECISIONS_FILE"; printf '\\033[1mbusy\\033[m\\n'
        report 'Decision: Name it one'"""
    )

    done = termdeck.run(
        "plan", "run", "PLAN.md", "--agent-command", plans.worker, "--check", "echo x > litter"
    )

    run = termdeck.json("plan", "status")
    assert "3 of 3 steps done" in done.stdout and "without your uncommitted" in done.stderr
    assert run["branch"] in done.stdout and "completed: verified" in done.stdout
    assert [(s["state"], s["attempts"]) for s in run["steps"]] == [
        ("completed", n) for n in (0, 1, 1)
    ]
    assert plans.calls() == ["one", "reviewer", "two", "reviewer"]
    assert plans.subjects(run) == ["one", "two"]
    assert plans.files(run) == ["PLAN.md", "README", "one.txt", "two.txt"]
    assert plans.show(run, "README") == "shop\n"
    assert Path(run["worktree"], "PLAN.md").read_bytes() == plan.replace(b"[ ]", b"[x]")
    assert plans.git("status", "--porcelain", cwd=run["worktree"]) == ""
    assert (folder / "PLAN.md").read_bytes() == plan
    assert (folder / ".git" / "index").read_bytes() == before[1]
    assert plans.git("status", "--porcelain") == before[0]

    env = dict(line.partition("=")[::2] for line in (plans.scripts / "env").read_text().split("\n"))
    assert re.fullmatch("[0-9a-f]{32}", env["TERMDECK_NONCE"])
    for name in ("NONCE", "PROMPT_FILE", "OUTPUT_FILE"):
        assert env[f"RALPHTERM_{name}"] == env[f"TERMDECK_{name}"]
    assert not env["TERMDECK_OUTPUT_FILE"].startswith((str(folder), run["worktree"]))
    assert "- Use SQLite\n- Name it one" in plans.prompt("two")
    assert [one["text"] for one in plans.call("decisions")] == ["Use SQLite", "Name it one"]

    assert json.loads(record(run, "request.json"))["options"]["attempts"] == 3
    events = [json.loads(line)["type"] for line in record(run, "events.jsonl").splitlines()]
    assert events == ["run-started", *["attempt-started", "step-completed"] * 2, "run-completed"]
    assert "\x1b[1mbusy" in record(run, "transcript.raw.txt")
    assert "\nbusy\n" in record(run, "transcript.clean.txt")
    assert "+++ b/two.txt" in record(run, "diff.patch")
    assert "`test -e README` passed" in record(run, "summary.md")
    assert termdeck.call("ls") == [] and len(termdeck.call("ls", all=True)) == 1

    termdeck.run("server", "stop", "--kill")
    assert termdeck.json("plan", "list", cwd=run["worktree"])[0]["status"] == "completed"
    assert run["id"] in termdeck.run("plan", "status", run["id"][:3]).stdout
    termdeck.run("server", "status", status=1)


def test_parallel_steps_collide_and_lose_nothing(plans):
    termdeck = plans.termdeck
    plans.init()
    shell = termdeck.new("cat")
    append = (
        'pwd >> "$HERE/folders"; await go; echo $NAME >> README; echo $NAME > $NAME.txt; report'
    )
    plans.script(a=append, b=append, c=append)
    id = plans.start(bullets(step("a"), step("b"), step("c")) + numbered(step("last")), attempts=1)
    for name in "abc":
        plans.await_call(name)
    assert [one["id"] for one in termdeck.call("ls") if one["focused"]] == [shell]
    assert len(plans.panes(id)) == 3
    termdeck.call("close", session=shell)
    plans.release()

    run = plans.wait()

    assert set(states(run).values()) == {"completed"}
    assert sorted(plans.show(run, "README").split()) == ["a", "b", "c", "shop"]
    assert len(set((plans.scripts / "folders").read_text().split()[:3])) == 3
    assert sorted(plans.subjects(run)) == ["a", "b", "c", "last"] and plans.calls()[-1] == "last"
    name, loser = next(item for item in by_title(run).items() if item[1]["attempts"] > 1)
    assert loser["history"][0]["evidence"]["conflicts"] == ["README"]
    patch = re.search(r"they are in (\S+)", plans.prompt(name, 2))[1]
    assert f"+{name}" in Path(patch).read_text()
    assert len(plans.git("worktree", "list").splitlines()) == 2
    assert plans.git("for-each-ref", "refs/termdeck") == ""


def test_work_that_breaks_another_step_only_when_merged_does_not_land(plans):
    plans.init()
    plans.script(
        b="""until git log --branches --format=%s | grep -qx a; do sleep 0.1; done
        echo b > b.txt; if [ $TRY = 1 ]; then touch poison; else rm poison; fi; report"""
    )
    run = plans.run(bullets("a `accept: test ! -e poison`", step("b")))

    assert states(run) == {"a": "completed", "b": "completed"}
    assert "failed once other steps' work was merged in" in plans.prompt("b", 2)
    assert plans.files(run) == ["PLAN.md", "README", "a.txt", "b.txt"]


def test_no_commit_leaves_the_changes_in_the_worktree_even_in_a_new_repository(plans):
    plans.git("init", "-q")
    run = plans.run(numbered(step("a")) + bullets(step("b"), step("c")), no_commit=True)

    assert run["status"] == "completed" and plans.files(run) == []
    assert {"a.txt", "b.txt", "c.txt"} <= {path.name for path in Path(run["worktree"]).iterdir()}
    assert "+++ b/c.txt" in record(run, "diff.patch")


def test_in_place_commits_only_the_steps_own_files(plans):
    plans.init()
    folder = plans.folder
    (folder / "README").write_text("mine\n")
    (folder / "staged").write_text("mine\n")
    plans.git("add", "staged")
    plans.script(b="await go; rm a.txt; echo b > 'b [1].txt'; report")
    plans.start("- [ ] a\n- [ ] b\n", in_place=True, check=["true"])
    rival = plans.refusal("run", file="PLAN.md", in_place=True, agent_command="x")
    assert "is working in this folder" in rival
    kept = Path(plans.status()["folder"])
    assert list(kept.parent.iterdir()) == [kept]
    plans.release()

    assert plans.wait()["branch"] == "main"
    assert plans.git("log", "--format=%s").split() == ["b", "a", "Begin"]
    assert plans.git("ls-tree", "--name-only", "HEAD").split("\n")[:-1] == ["README", "b [1].txt"]
    assert plans.git("status", "--porcelain") == " M README\nA  staged\n?? PLAN.md\n"
    assert (folder / "PLAN.md").read_text() == "# Shop\n\n- [x] a\n- [x] b\n"


def test_a_plain_folder_runs_in_order_with_checkpoints(plans):
    guard = 'mkdir "$HERE/busy" && sleep 0.2 && echo x > $NAME.txt; rmdir "$HERE/busy"; report'
    plans.script(a=guard, b=guard, c="echo wreck > a.txt; report")
    run = plans.run(bullets(step("a"), step("b"), step("c")), attempts=1)

    assert states(run) == {"a": "completed", "b": "completed", "c": "failed"}
    assert run["branch"] is None and not (plans.folder / ".git").exists()
    assert "+++ b/b.txt" in record(run, "diff.patch")
    undo = re.search("`termdeck (checkpoint revert .*?)`", record(run, "summary.md"))[1]
    plans.termdeck.run(*undo.split(), input="y\n")
    assert (plans.folder / "a.txt").read_text() == "x\n"


def test_one_worker_takes_a_group_and_each_step_is_still_verified(plans):
    plans.init()
    plans.script(a="echo a > a.txt; echo b > b.txt; report 'both are done'")
    run = plans.run(bullets(step("a"), step("b")), fan_out=True)

    assert plans.calls() == ["a"] and plans.prompt("a").count("## Step") == 2
    assert plans.subjects(run) == ["a; b"] and all(one["verified"] for one in run["steps"])


def test_nothing_that_was_written_for_a_failed_step_of_a_group_is_committed(plans):
    plans.init()
    plans.script(a="echo a > a.txt; [ $TRY = 1 ] && touch b.txt; report", b="report")
    run = plans.run(bullets(step("a"), step("b")), fan_out=True, attempts=1)

    assert states(run) == {"a": "completed", "b": "failed"} and plans.calls() == ["a", "a"]
    assert plans.files(run) == ["PLAN.md", "README", "a.txt"]

    plans.call("retry")
    plans.wait()
    assert "`test -s b.txt` failed" in plans.prompt("b", 2)
    for name in "ab":
        patch = re.search(r"They are in (\S+);", plans.prompt(name, 2))[1]
        assert "+++ b/a.txt" in Path(patch).read_text()
    with pytest.raises(TermdeckError, match="drop --fan-out"):
        plans.start(fan_out=True, in_place=True)


def test_a_step_skipped_out_of_a_group_is_not_committed(plans):
    plans.init()
    plans.script(a="await go; echo a > a.txt; [ $TRY = 1 ] && echo b > b.txt; report")
    plans.start(bullets(step("a"), step("b")), fan_out=True)
    plans.await_call("a")
    plans.call("skip", run="s1.2")
    plans.release()

    run = plans.wait()
    assert states(run) == {"a": "completed", "b": "skipped"} and plans.subjects(run) == ["a"]
    assert "b.txt" not in plans.files(run)
