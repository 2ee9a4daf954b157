import pytest

from termdeck.core.errors import TermdeckError
from tests.checkpoints.trees import git, write
from tests.harness.agents import REAL_AGENTS, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import install_lifelike, prompts_of
from tests.turns.checkpoints.turning import await_turn, history_of
from tests.workspace.changed_files import LINES, commit, repository


def review(termdeck, verb, **arguments):
    return termdeck.call(f"review {verb}", workspace=str(termdeck.folder), **arguments)


def comment(termdeck, text, line, path="a.txt"):
    return review(termdeck, "comment", path=path, line=line, text=text)


def statuses(termdeck):
    return [one["status"] for one in termdeck.call("review list")]


def received(termdeck, agent):
    """The last prompt, once no comment waits any more."""
    until(lambda: not statuses(termdeck), lambda: termdeck.screen(agent))
    return until(lambda: [one for one in prompts_of(termdeck, agent) if "review comm" in one])[-1]


def in_conflict(root, how):
    git(root, "switch", "-qc", "topic")
    commit(root, {"a.txt": "topic\n"}, "on topic")
    git(root, "switch", "-q", "main")
    commit(root, {"a.txt": "main\n"}, "on main")
    with pytest.raises(Exception, match=r"exit status 1|onflict|could not apply"):
        git(root, "-c", "user.name=a", "-c", "user.email=a@example.com", how, "topic")


@pytest.mark.slow
def test_comments_wait_for_a_busy_agent_through_restarts_and_arrive_as_one(termdeck):
    root = repository(termdeck.folder, {"a.txt": LINES})
    install_lifelike(termdeck)
    first, second = comment(termdeck, "Too long.", 12), comment(termdeck, "Why?", 30)
    with pytest.raises(TermdeckError, match="no agent is running"):
        review(termdeck, "send")
    termdeck.kill_server()
    assert statuses(termdeck) == ["unsent", "unsent"]

    agent = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=agent, text="HOLD: go")
    termdeck.await_state(agent, "working")
    write(root, {"a.txt": "new\nnew\n" + LINES.replace("line 30\n", "rewritten\n")})
    assert review(termdeck, "send").startswith("queued for")
    (queued,) = termdeck.call("queue list")
    termdeck.call("queue remove", id=queued["id"])
    assert statuses(termdeck) == ["unsent", "unsent"]

    review(termdeck, "send", only=[first, second])
    dropped = comment(termdeck, "Never mind.", 1)
    review(termdeck, "send", only=[dropped])
    termdeck.call("review drop", id=dropped)
    termdeck.call("review edit", id=first, text="Too short.")
    assert len(termdeck.call("queue list")) == 1
    termdeck.kill_server()
    assert statuses(termdeck) == ["queued", "queued"]
    write(root, {"go": ""})
    assert received(termdeck, agent) == (
        "Address 2 review comments on your changes.\n\n"
        "1. a.txt:14\n```diff\n line 12\n```\nToo short.\n\n"
        "2. a.txt (this was at line 30, and has changed since)\n```diff\n line 30\n```\nWhy?"
    )


@pytest.mark.slow
def test_comments_outlive_the_agent_that_they_waited_for(termdeck):
    repository(termdeck.folder, {"a.txt": LINES})
    install_lifelike(termdeck)
    busy = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=busy, text="HOLD: never")
    comment(termdeck, "Still wanted.", 3)
    review(termdeck, "send")
    termdeck.call("close", session=busy)
    successor = start_agent(termdeck, "fake")
    review(termdeck, "send")
    assert received(termdeck, successor).endswith("Still wanted.")
    assert termdeck.call("queue list") == []


@pytest.mark.slow
def test_a_comment_goes_to_the_agent_that_changed_its_file(termdeck):
    repository(termdeck.folder, {"a.txt": LINES, "b.txt": LINES})
    install_lifelike(termdeck)
    ann, bob = (start_agent(termdeck, "fake", name=name) for name in ("ann", "bob"))
    termdeck.call("prompt", session=bob, text="DO: echo more >> a.txt", wait=True)
    await_turn(history_of(termdeck), "more")
    assert [one["sessions"] for one in termdeck.json("git", "status")["changes"]] == [["bob"]]
    comment(termdeck, "For bob.", 1)
    comment(termdeck, "For whom?", 1, "b.txt")
    with pytest.raises(TermdeckError, match=r"bob: 1 comment; several agents work.*--to"):
        review(termdeck, "send")
    until(lambda: statuses(termdeck) == ["unsent"])
    review(termdeck, "send", to="ann")
    assert received(termdeck, ann).endswith("For whom?")
    assert received(termdeck, bob).endswith("For bob.")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"line": 99}, "lines from 1 to"),
        ({"line": 5, "last": 4}, "lines from 1 to"),
        ({"last": 4}, "needs --line"),
        ({"text": " \n"}, "comment is empty"),
        ({"text": "x" * 10_001}, "at most 10,000"),
        ({"path": "../a.txt"}, "outside the workspace"),
    ],
)
def test_a_wrong_comment_says_why(termdeck, arguments, told):
    repository(termdeck.folder, {"a.txt": LINES})
    with pytest.raises(TermdeckError, match=told):
        review(termdeck, "comment", **{"path": "a.txt", "text": "Why?"} | arguments)
    assert statuses(termdeck) == []


def test_a_rebases_conflict_is_handed_over_once(termdeck):
    root = repository(termdeck.folder, {"a.txt": LINES})
    install_lifelike(termdeck)
    agent = start_agent(termdeck, "fake")
    with pytest.raises(TermdeckError, match="no file is in conflict"):
        review(termdeck, "conflict")
    termdeck.call("prompt", session=agent, text="HOLD: go")
    in_conflict(root, "rebase")
    assert review(termdeck, "conflict").endswith("1 file in conflict")
    assert review(termdeck, "conflict").endswith("asked already")
    (queued,) = termdeck.call("queue list")
    assert "git rebase has stopped at these files:\n- a.txt (both changed)" in queued["text"]


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_real_agent_takes_comments_and_a_conflict(termdeck, agent):
    code = "@cache\ndef f():\n\treturn '$HOME `x` @a.txt 语言'\n"
    root = repository(termdeck.folder, {"a.txt": LINES, "f.py": code})
    session = start_agent(termdeck, agent, permission="edits")
    review(termdeck, "comment", path="f.py", line=1, last=3, text="Why?\nSay so.")
    comment(termdeck, "WRITE: answer.txt done", 3, "f.py")
    review(termdeck, "send")
    prompt = received(termdeck, session)
    assert "1. f.py:1-3\n```diff\n @cache\n def f():\n" in prompt
    assert "return '$HOME `x` @a.txt 语言'\n```\nWhy?\nSay so.\n\n2. f.py:3" in prompt
    until((root / "answer.txt").exists, lambda: termdeck.screen(session))

    termdeck.await_state(session, "idle")
    in_conflict(root, "merge")
    review(termdeck, "conflict")
    until(
        lambda: "- a.txt (both changed)" in prompts_of(termdeck, session)[-1],
        lambda: termdeck.screen(session),
    )
