"""`plan report`, and what a run says of itself on its panes and in its notices."""

import json

import pytest

from termdeck.core.job import Ending, Outcome
from termdeck.core.run import (
    Attempt,
    Doubt,
    DoubtKind,
    Evidence,
    Run,
    RunOptions,
    RunStatus,
    StepRun,
    StepState,
)
from termdeck.plans.proof.doubts import conclude
from termdeck.plans.report.contents import report_of
from termdeck.plans.report.markdown import report_markdown
from termdeck.plans.report.notices import ending_notice
from termdeck.plans.report.text import report_lines
from tests.plans.driver.running import bullets, numbered, step


@pytest.mark.slow
def test_doubts_come_first_and_then_each_steps_report(plans, termdeck):
    plans.init(**{"test_cart.py": "".join(f"def test_{n}(): assert {n}\n" for n in range(40))})
    plans.script(
        slow='[ $TRY = 2 ] && echo x > slow.txt; report "$(printf "Took two \\033[2Jtries")"',
        cheat="echo x > cheat.txt; echo 'def test_ok(): pass' > test_cart.py; report",
        reviewer="report 'Hard to say'",
        bad="report FAILED",
    )
    steps = numbered(step("slow"), step("cheat"), step("bad"), step("never"))
    id = plans.run(steps, attempts=2)["id"]
    termdeck.run("server", "stop")

    report = json.loads(termdeck.run("plan", "report", "--json").stdout)
    assert [(one["kind"], one["step"]) for one in report["doubts"]] == [
        ("failed", "s1.3"),
        ("unverified", "s1.2"),
        ("tests removed", "s1.2"),
        ("retried", "s1.1"),
    ]
    states = [one["state"] for one in report["steps"]]
    assert states == ["verified", "unverified", "failed", "not started"]
    assert report["cost_usd"] is None and 0 < report["steps"][0]["seconds"] < report["seconds"]

    text = termdeck.run("plan", "report").stdout
    marks = ("4 DOUBTS", f"plan retry {id} s1.3", "test_cart.py lost 40", "STEPS", "Took two")
    places = [text.index(mark) for mark in marks]
    assert places == sorted(places)
    assert "\x1b" not in text and "$0.00" not in text and "cost unknown" in text

    (notice,) = plans.signals(id)
    assert "s1.3 “bad” (exec sh " in notice["text"] and "the worker gave up" in notice["text"]


@pytest.mark.slow
def test_a_changed_build_file_is_reviewed_and_not_called_a_removed_test(plans, termdeck):
    plans.init(**{"pyproject.toml": 'version = "1"\n'})
    plans.script(bump="echo x > bump.txt; echo 'version = \"2\"' > pyproject.toml; report")
    plans.run(numbered(step("bump")))
    (doubt,) = json.loads(termdeck.run("plan", "report", "--json").stdout)["doubts"]
    assert doubt["kind"] == "build edited"
    assert doubt["text"] == "pyproject.toml lost 1 line; its reviewer passed that"


@pytest.mark.slow
def test_a_step_that_fails_while_others_go_on_is_told_of_at_once(repository, termdeck):
    plans = repository
    plans.script(slow="await go; echo x > slow.txt; report")
    id = plans.start(bullets(step("slow"), "bad `accept: seq 101 130; false`"), attempts=1)
    plans.until(lambda _: plans.signals(id))

    (notice,) = plans.signals(id)
    assert notice["kind"] == "failed" and notice["caption"].startswith("s1.2 bad · exec sh")
    assert "`seq 101 130; false` failed" in notice["text"]
    assert f"`termdeck plan retry {id} s1.2`" in notice["text"]
    text = termdeck.run("plan", "report").stdout
    assert "\n      129\n      130\n" in text and "\n      102\n" not in text

    plans.call("retry", run=id, step="s1.2")
    plans.until(lambda _: len(plans.signals(id)) == 2)
    plans.release()
    plans.wait()
    plans.until(
        lambda _: [bool(one["caption"]) for one in plans.signals(id)] == [True, True, False]
    )


def finished(*reports, **spent):
    run = Run("abc123", "Shop", "/home/me/shop", "", 0, RunOptions(), folder="/data/abc123/shop")
    run.status = RunStatus.COMPLETED
    for number, said in enumerate(reports):
        outcome = Outcome(Ending.REPORTED, said, denied=["$ npm ci"] if not number else [])
        attempt = Attempt(
            1, "worker", "", 3600 * number, 3600 * number + 90, outcome=outcome, **spent
        )
        run.add(attempt)
        title = "Thank @ann <img> for #12"
        run.steps.append(StepRun(f"s{number}", title, StepState.COMPLETED, attempts=[attempt]))
        run.steps[-1].verified = True
    return run


def test_an_estimate_is_marked_and_a_denial_has_its_cure():
    run = finished("One", "Two", tokens=500, cost_usd=0.6, estimated_tokens=500)
    text = "\n".join(report_lines(report_of(run), 100))
    assert "2 of 2 steps verified · 3m 00s · ~$1.20 (estimated), 1000 tokens" in text
    assert "--allow 'npm ci'" in text and "worker · 1m 30s · ~$0.60" in text


def test_the_markdown_keeps_others_text_as_text_and_fits_a_pull_request():
    text = report_markdown(finished("Edited /data/abc123/shop/a.py\n```\n# Fixes #1"))
    assert text.index("## Doubts") < text.index("npm ci") < text.index("## Steps")
    assert "````text\nEdited ./a.py\n```\n# Fixes #1\n````" in text
    assert not any(mark in text for mark in ("@ann", " <img>", "#12", "termdeck plan"))
    assert len(report_markdown(finished(*["long " * 4000] * 600))) < 65_536


def told(run):
    return [(one["kind"], one["step"], one["text"]) for one in report_of(run)["doubts"]]


def landed_with(step, *findings, **files):
    doubts = [Doubt(step.id, *one) for one in findings]
    attempt = step.attempts[-1]
    attempt.evidence, attempt.landed = Evidence(doubts=doubts, **files), "c0ffee"
    conclude(step, attempt.evidence)


def test_the_causes_of_an_unverified_step_are_listed_once_each():
    run, lost = finished("One", "Two"), (DoubtKind.LOST_LINES, "test_a.py lost 4 lines")
    del run.steps[0]
    (step,) = run.steps
    altered = (DoubtKind.UNCOMMITTED, ".env changed, and will not be committed")
    landed_with(step, lost, altered, altered=[".env"], ignored=[".env", "out"])
    assert told(run) == [
        ("unverified", "s1", ".env changed, and will not be committed; nobody reviewed it"),
        ("tests removed", "s1", "test_a.py lost 4 lines"),
        ("not committed", "s1", "git ignores out"),
    ]
    assert "unverified: test_a.py lost 4 lines" in ending_notice(run)

    step.attempts[0].failure = step.verdict
    step.attempts.append(Attempt(2, "worker", "", 4000, 4090))
    landed_with(step, lost)
    assert told(run) == [
        ("unverified", "s1", "nobody reviewed it"),
        ("tests removed", "s1", "test_a.py lost 4 lines"),
        ("retried", "s1", "2 attempts"),
    ]


@pytest.mark.parametrize(("workers", "steps"), [("aa", ["s0"]), ("ab", ["s0", "s1"])])
def test_what_one_worker_did_for_several_steps_is_listed_once(workers, steps):
    run = finished("One", "Two")
    for one, nonce in zip(run.steps, workers, strict=True):
        one.attempts[0].nonce, one.attempts[0].outcome.denied = nonce, ["$ npm ci"]
        landed_with(one, (DoubtKind.LOST_LINES, "test_a.py lost 4 lines"))
    assert [(kind, step) for kind, step, _ in told(run)] == [
        ("unverified", "s0"),
        ("unverified", "s1"),
        *((kind, step) for kind in ("tests removed", "denied") for step in steps),
    ]


def test_an_attempt_that_stopped_with_its_run_takes_no_more_time():
    run = finished("One")
    run.status, run.ended_at, run.steps[0].attempts[0].ended_at = RunStatus.PAUSED, 75, None
    report = report_of(run)
    assert report["seconds"] == report["steps"][0]["seconds"] == 75
