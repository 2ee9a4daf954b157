from pathlib import Path

import pytest

from termdeck.plans.workers.handoff import report_in
from termdeck.plans.workers.verdict import verdict_in
from tests.plans.driver.running import by_title, numbered, record, states, step


@pytest.mark.slow
def test_a_step_with_no_check_is_reviewed_and_the_verdict_feeds_back(plans):
    plans.init()
    plans.script(
        a="mkdir -p tests; echo $TRY > tests/test_a.py; echo x > Makefile; echo x > a.txt; report",
        reviewer="""echo meddling > a.txt; case $TRY in
        1) report 'REVIEW_FAIL: it lacks a docstring';;
        2) [ -e $HERE/asked ] && report '**REVIEW_PASS**' || report 'Maybe REVIEW_PASS.'
           touch $HERE/asked;; esac""",
    )
    run = plans.run(numbered("a", step("b")))

    assert plans.calls() == ["a", "reviewer", "a", "reviewer", "reviewer", "b"]
    assert all(one["verified"] for one in run["steps"])
    assert "it lacks a docstring" in plans.prompt("a", 2)
    assert "- Makefile\n- tests/test_a.py\n" in plans.prompt("reviewer")
    assert "+++ b/a.txt" in plans.prompt("reviewer") and plans.show(run, "a.txt") == "x\n"
    evidence = run["steps"][0]["history"][-1]["evidence"]
    assert evidence["sensitive"] == ["Makefile", "tests/test_a.py"]


@pytest.mark.slow
def test_unverified_is_said_everywhere_and_a_project_can_have_a_default_check(plans):
    termdeck = plans.termdeck
    plans.init()
    done = termdeck.run(
        "plan", "run", "--goal", "a", "--agent-command", plans.worker, "--no-review"
    )
    run = plans.status()
    assert (run["steps"][0]["state"], run["steps"][0]["verified"]) == ("completed", False)
    shown = [termdeck.run("plan", "status").stdout, record(run, "summary.md"), done.stdout]
    assert all("unverified" in text for text in [*shown, plans.git("log", run["branch"])])

    plans.configure(f'[plans]\ncheck = "true"\n[projects."{plans.folder}"]\ncheck = "false"')
    run = plans.run(numbered(step("b"), "c"), no_review=True, attempts=1)
    assert states(run) == {"b": "unverified", "c": "failed"}


@pytest.mark.slow
@pytest.mark.parametrize("in_place", [False, True])
def test_a_worker_that_edits_the_plan_changes_nothing(plans, in_place):
    plans.init()
    plans.script(
        b="sed 's/\\[ \\]/[x]/; s/test -s b.txt/true/' PLAN.md > new; mv new PLAN.md; report"
    )
    text = f"- [ ] {step('a')}\n- [ ] {step('b')}\n"
    run = plans.run(text, attempts=2, in_place=in_place)

    assert states(run) == {"a": "completed", "b": "failed"}
    assert by_title(run)["b"]["history"][0]["evidence"]["plan_edited"]
    assert Path(run["worktree"], "PLAN.md").read_text() == "# Shop\n\n" + text.replace(
        " ]", "x]", 1
    )
    assert "accept: true" in record(run, "steps/s1.2/1/plan.edited.md")


@pytest.mark.slow
@pytest.mark.parametrize("in_place", [False, True])
def test_what_is_committed_is_what_passed(plans, in_place):
    plans.init(**{".gitignore": "*.env\n"})
    plans.script(
        a="echo messy > a.txt; echo 1 > a.env; report",
        b="echo good > b.txt; report",
    )
    tidies, spoils = (
        "grep . a.txt && echo tidy > a.txt && touch litter",
        "grep good b.txt && echo bad > b.txt",
    )
    text = numbered(f"a `accept: {tidies}` `accept: grep tidy a.txt`", f"b `accept: {spoils}`")
    run = plans.run(text, attempts=1, in_place=in_place)

    assert states(run) == {"a": "completed", "b": "failed"}
    assert plans.show(run, "a.txt") == "tidy\n"
    assert {*plans.files(run)} - {"PLAN.md"} == {".gitignore", "README", "a.txt"}
    evidence = run["steps"][0]["history"][0]["evidence"]
    assert (evidence["amended"], evidence["ignored"]) == (["a.txt"], ["a.env"] * (not in_place))
    assert "+tidy" in record(run, "steps/s1.1/1/diff.patch")


def test_in_place_a_reviewers_edit_is_not_committed_unchecked(plans):
    plans.init()
    plans.script(reviewer="echo meddling > a.txt; report REVIEW_PASS")
    run = plans.run(numbered(step("a")), attempts=1, in_place=True, review_command=plans.worker)

    assert "a.txt changed during the review" in run["reason"]
    assert plans.files(run) == ["README"]


@pytest.mark.slow
def test_a_check_that_hangs_or_reads_fails_and_a_reviewer_can_veto_one_that_passes(plans):
    plans.init()
    plans.script(reviewer="report 'REVIEW_PASS\nREVIEW_FAIL on second thoughts'")
    text = "- a `accept: sleep 600`\n- b `accept: read word`\n- c `accept: true`\n"
    run = plans.run(f"## All\n\n{text}", attempts=1, max_time=1.5, review_command=plans.worker)

    failures = [one["history"][0]["failure"] for one in run["steps"]]
    assert "took over 1.5 s" in failures[0] and "(exit 1)" in failures[1]
    assert "second thoughts" in failures[2] and plans.calls().count("reviewer") == 1


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("Fine.\nREVIEW_PASS", True),
        ("- **REVIEW_PASS** all good", True),
        ("Verdict: REVIEW_FAIL, no tests", False),
        ("REVIEW_PASS\nREVIEW_FAIL", False),
        ("Not a REVIEW_PASS.", None),
        ("The worker wrote:\n> REVIEW_PASS", None),
        ("> REVIEW_FAIL", False),
        ("REVIEW_PASSED", None),
        ("", None),
    ],
)
def test_verdicts(report, verdict):
    assert verdict_in(report) is verdict


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("x\r\n <<<BEGIN>>> \r\na\r\nb\r\n<<<END>>>", "a\nb"),
        ("<<<BEGIN>>>\n<<<END>>>\n", ""),
        ("<<<BEGIN>>>\nold\n<<<END>>>\n<<<BEGIN>>>\nnew\n<<<END>>>\n", "new"),
        ("<<<BEGIN>>>\nhalf", None),
        ("between <<<BEGIN>>> and <<<END>>>", None),
    ],
)
def test_reports(text, report):
    assert report_in(text) == report
