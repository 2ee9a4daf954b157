from pathlib import Path

import pytest

from tests.harness.agents import REAL_AGENTS, install_fake, prepare_real, start_agent
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.workspace.checkouts import git, repository

# Each agent writes the name of its own worktree, so only the second passes the check.
TASK = "Name it\nDO: basename $PWD > name.txt"
CHECK = "touch litter; grep -e -2 name.txt || { echo wrong name; exit 1; }"


def start(termdeck, text=TASK, agents=("fake", "fake"), permission="full", **options):
    words = [word for agent in agents for word in ("--agent", agent)]
    words += ["--permission", permission] if permission else []
    return termdeck.run("compare", "start", "--name", "naming", *words, text, **options)


def results(termdeck):
    return termdeck.json("compare", "list", "--wait", "--timeout", "40")


def branches(shop):
    return git(shop, "branch", "--format=%(refname:short)").split()


@pytest.fixture
def shop(termdeck):
    install_fake(termdeck)
    return repository(termdeck.folder)


@pytest.mark.slow
def test_the_work_is_checked_and_the_pick_lands_while_the_rest_stays_on_branches(termdeck, shop):
    termdeck.run("init", "--check", CHECK)
    assert start(termdeck, agents=("fake:claude-sonnet-4-5", "fake")).stdout == "naming\n"
    first, second = results(termdeck)
    assert (first["check"], second["check"]) == ("failed", "passed")
    assert "wrong name" in first["failure"]
    assert (first["files"], first["added"], first["removed"]) == (1, 1, 0)
    assert first["cost_usd"] > 0
    assert not (Path(first["worktree"]) / "litter").exists()

    refused = termdeck.run("compare", "pick", first["name"], status=1)
    assert "nothing was merged" in refused.stderr
    assert len(results(termdeck)) == 2

    picked = termdeck.run("compare", "pick", second["name"], "--squash")
    assert "kept the branch termdeck/naming-fake" in picked.stdout
    assert (shop / "name.txt").read_text() == "naming-fake-2\n"
    assert git(shop, "log", "-1", "--format=%s") == "Name it"
    assert branches(shop) == ["main", "termdeck/naming-fake"]
    assert git(shop, "show", "termdeck/naming-fake:name.txt") == "naming-fake"
    assert len(git(shop, "worktree", "list").splitlines()) == 1
    assert termdeck.call("ls") == results(termdeck) == []


@pytest.mark.slow
@pytest.mark.parametrize("permission", [None, "ask"])
def test_what_an_agent_may_not_run_unasked_is_run_only_when_the_user_says(
    termdeck, shop, tmp_path, permission
):
    termdeck.run("init", "--check", f"touch {tmp_path}/checked")
    assert "`termdeck compare check naming`" in start(termdeck, permission=permission).stderr
    first, _ = found = results(termdeck)
    assert [(one["files"], one["check"]) for one in found] == [(1, None), (1, None)]
    from_agent = {"TERMDECK_SESSION": first["id"]}
    for words in (["check"], ["pick", first["id"]], ["end", "--discard"]):
        refused = termdeck.run("compare", *words, env=from_agent, status=1)
        assert "is an agent's pane" in refused.stderr
    assert not (tmp_path / "checked").exists()

    termdeck.run("compare", "check")
    assert [one["check"] for one in results(termdeck)] == ["passed", "passed"]
    termdeck.call("prompt", session=first["id"], text="DO: echo more >> name.txt", wait=True)
    assert [one["check"] for one in results(termdeck)] == [None, "passed"]


@pytest.mark.slow
def test_the_code_that_a_check_runs_cannot_approve(termdeck, shop):
    asker = start_agent(termdeck, "fake", prompt="RUN: touch a", name="asker")
    termdeck.await_state(asker, "blocked")
    termdeck.run("init", "--check", f"{PROGRAM} approve asker")
    start(termdeck)
    assert all("approving is left to the user" in one["failure"] for one in results(termdeck))
    assert termdeck.session(asker)["state"] == "blocked"


@pytest.mark.slow
def test_a_later_worktree_in_the_same_folder_is_no_part_of_the_comparison(termdeck, shop):
    start(termdeck, "SAY: nothing to do")
    first, _ = results(termdeck)
    termdeck.run("worktree", "remove", "naming-fake")
    mine = termdeck.new("cat", name="naming-fake", worktree=True)
    assert termdeck.session(mine)["cwd"] == first["worktree"]
    (work := Path(first["worktree"]) / "work.txt").write_text("mine")
    termdeck.run("compare", "end", "--discard")
    assert work.read_text() == "mine"


@pytest.mark.slow
def test_a_forgotten_candidate_stays_in_its_comparison(termdeck, shop):
    start(termdeck)
    first, _ = results(termdeck)
    termdeck.run("transcript", "forget", first["id"])
    termdeck.run("server", "restart")
    assert [one["files"] for one in termdeck.json("compare", "list")] == [1, 1]


@pytest.mark.slow
def test_a_result_lasts_through_a_restart_but_not_through_an_edit(termdeck, shop):
    termdeck.run("init", "--check", CHECK)
    start(termdeck)
    first, _ = results(termdeck)
    termdeck.run("server", "restart")
    (Path(first["worktree"]) / "name.txt").write_text("mended-2\n")
    assert [one["check"] for one in results(termdeck)] == [None, "passed"]
    termdeck.run("compare", "check")
    assert [one["check"] for one in results(termdeck)] == ["passed", "passed"]


@pytest.mark.slow
def test_a_check_that_its_server_left_starts_again(termdeck, shop, tmp_path):
    termdeck.run("init", "--check", f"until [ -e {tmp_path}/go ]; do sleep 0.05; done")
    start(termdeck)
    until(lambda: any(one["name"] == "compare-check" and one["pid"] for one in termdeck.call("ls")))
    termdeck.kill_server()
    termdeck.call("ls")
    (tmp_path / "go").touch()
    assert [one["check"] for one in results(termdeck)] == ["passed", "passed"]
    assert len(termdeck.call("ls")) == 2
    assert len(git(shop, "worktree", "list").splitlines()) == 3


@pytest.mark.slow
def test_a_busy_agent_is_left_alone_unless_its_work_is_discarded(termdeck, shop, tmp_path):
    start(termdeck, f"{TASK}\nHOLD: go")
    first, second = termdeck.json("compare", "list")
    (Path(first["worktree"]) / "go").touch()
    termdeck.await_state(second["id"], "working")
    until(lambda: termdeck.json("compare", "list")[0]["check"] == "none")
    late = termdeck.run("compare", "list", "--wait", "--timeout", "0", status=124)
    assert "not done: fake-2" in late.stderr
    assert "left naming-fake-2 as it is" in termdeck.run("compare", "pick", "fake").stdout
    assert termdeck.session(second["id"])["state"] == "working"
    termdeck.run("compare", "end", "--discard")
    assert branches(shop) == ["main"]
    assert termdeck.call("ls") == []


@pytest.mark.slow
def test_an_agent_that_cannot_start_and_a_dirty_checkout_are_told_of(termdeck):
    gone = '[agents.gone]\nprogram = "no-such-agent"\nprompt = ["{prompt}"]\n'
    install_fake(termdeck, gone + "permissions.full.arguments = []\n")
    shop = repository(termdeck.folder)
    (shop / "draft.txt").write_text("mine")
    assert "did not start" in start(termdeck, agents=("gone", "gone"), status=1).stderr
    assert (termdeck.call("ls"), branches(shop)) == ([], ["main"])

    told = start(termdeck, "-", ("gone", "fake"), input=TASK).stderr
    assert "gone did not start" in told
    assert "without your 1 uncommitted file (draft.txt)" in told
    assert [one["files"] for one in results(termdeck)] == [0, 1]
    assert "has changed nothing" in termdeck.run("compare", "pick", "gone", status=1).stderr
    termdeck.run("compare", "pick", "fake")
    assert branches(shop) == ["main"]
    assert (shop / "draft.txt").read_text() == "mine"


def test_bad_choices_start_nothing(termdeck):
    install_fake(termdeck)
    for text, agents, problem in (
        (TASK, ["fake"], "takes 2 to 8 agents"),
        (TASK, ["fake"] * 9, "takes 2 to 8 agents"),
        (TASK, ["fake", "fakke"], "fakke"),
        (TASK, ["fake", "shell"], "cannot take a first prompt"),
        (" ", ["fake", "fake"], "needs a prompt"),
        (TASK, ["fake", "fake"], "needs a git repository"),
    ):
        assert problem in start(termdeck, text, agents, None, status=None).stderr
    assert termdeck.call("ls", all=True) == []
    assert "`termdeck compare start`" in termdeck.run("compare", "end", status=1).stderr


@pytest.mark.slow
def test_an_interrupt_stops_a_turn_and_never_answers_a_request(termdeck):
    install_fake(termdeck)
    working = start_agent(termdeck, "fake", prompt="HOLD: never", name="one")
    waiting = start_agent(termdeck, "fake", prompt="RUN: touch a", name="two")
    termdeck.await_state(working, "working")
    termdeck.await_state(waiting, "blocked")
    told = termdeck.run("interrupt", "one", "--also", "two").stdout
    assert told == "interrupted one; two waits for an answer\n"
    termdeck.await_state(working, "idle")
    assert "one is not working" in termdeck.run("interrupt", "one", status=1).stderr
    assert termdeck.session(waiting)["state"] == "blocked"


@pytest.mark.agents
def test_real_agents_are_compared_interrupted_and_landed(termdeck):
    shop = repository(termdeck.folder)
    prepare_real(termdeck)
    termdeck.run("init", "--check", "grep codex name.txt")
    words = [word for agent in REAL_AGENTS for word in ("--agent", agent)]
    task = "RUN: basename $PWD > name.txt"
    termdeck.run("compare", "start", "--name", "real", "--permission", "ask", *words, task)

    def have_written():
        for request in termdeck.call("signals", pending=True):
            termdeck.call("approve", request=request["id"])
        return all(one["files"] for one in termdeck.call("compare list"))

    until(have_written, lambda: "\n".join(map(termdeck.screen, REAL_AGENTS)), timeout=120)
    results(termdeck)
    termdeck.run("compare", "check")
    found = results(termdeck)
    assert [one["check"] for one in found] == ["failed", "passed", "failed"]
    assert all(one["tokens"] and one["added"] == 1 for one in found)

    termdeck.run("prompt", "claude", "SLOW: 120", "--also", "codex", "--also", "opencode")
    for agent in REAL_AGENTS:
        termdeck.await_state(agent, "working")
        termdeck.run("interrupt", agent)
        termdeck.await_state(agent, "idle")
    termdeck.run("compare", "pick", "codex")
    assert (shop / "name.txt").read_text() == "real-codex\n"
    assert branches(shop) == ["main", "termdeck/real-claude", "termdeck/real-opencode"]
