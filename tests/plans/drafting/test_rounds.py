import asyncio

import pytest

from termdeck.plans.drafting.prompts import objections_in, plan_in
from termdeck.plans.drafting.rounds import refine
from tests.plans.drafting.scripted import BETTER, GOOD

FENCED = "# A\n\n1. a\n   ```sh\n   # no title\n   ```\n\n```\n# an example\n```\n"


@pytest.mark.parametrize(
    ("report", "plan"),
    [
        (GOOD, GOOD),
        (f"Here is the plan:\n\n{GOOD}", GOOD),
        (f"Sure.\n```markdown\n{GOOD}```\nAnything else?", GOOD),
        (f"````md\n{FENCED}````", FENCED),
        (FENCED, FENCED),
        ("- a\n\n# B\n- b", "- a\n\n# B\n- b\n"),
        (" \n", ""),
    ],
)
def test_the_plan_is_taken_out_of_a_report(report, plan):
    assert plan_in(report) == plan


@pytest.mark.parametrize(
    ("report", "objections"),
    [
        ("Fine.\n**REVIEW_PASS**", ""),
        ("No farewell.\nREVIEW_FAIL", "No farewell."),
        ("REVIEW_PASS\nREVIEW_FAIL: on reflection", "on reflection"),
        ("I cannot say REVIEW_PASS.", "The critic gave no verdict. I cannot say REVIEW_PASS."),
        ("REVIEW_FAIL", "The critic refused the plan, and gave no reason."),
    ],
)
def test_only_a_plain_verdict_passes(report, objections):
    assert objections_in(report) == objections


@pytest.mark.parametrize(
    ("answers", "roles", "best", "standing"),
    [
        ([GOOD, "REVIEW_PASS"], "ac", GOOD, ""),
        (["Hm.", GOOD, "more\nREVIEW_FAIL", BETTER, "REVIEW_PASS"], "aacac", BETTER, ""),
        ([GOOD, "more\nREVIEW_FAIL"] * 3, "acacac", GOOD, "more"),
        ([GOOD, "more\nREVIEW_FAIL", "Sorry.", ""], "acaa", GOOD, "more"),
        (["Hm.", "Er.", "Um."], "aaa", "Um.\n", "The plan is not valid."),
    ],
)
def test_rounds_are_bounded_and_a_valid_version_is_never_given_up(answers, roles, best, standing):
    asked, kept = [], []

    async def ask(role, number, prompt):
        asked.append(role[0])
        return answers[len(asked) - 1]

    async def keep(text, is_best):
        kept.extend([text] * is_best)

    left = asyncio.run(refine("Greet", "", "", 3, ask, keep))
    assert ("".join(asked), kept[-1], left.partition("\n")[0]) == (roles, best, standing)
