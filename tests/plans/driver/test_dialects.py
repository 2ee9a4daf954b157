"""Plans in the formats of other tools, from the run to the user's branch."""

import json

import pytest

from tests.plans.driver.running import states

pytestmark = pytest.mark.slow

OUTLINE = """\
# Shop

## Step 1: a
- One line is enough

Done when:
- It names the shop

## Step 2: b

## Verification
- Both files open
"""
KIRO = "- [ ] 1. Files\n- [ ] 1.1 a\n  - Verify: It names the shop\n- [ ] 1.2 b\n- [ ]* 1.3 c\n"
CURSOR = """\
---
todos:
  - {id: one, content: a, status: pending}
  - {id: two, content: b, status: pending}
---
## Done when
- It names the shop
"""
STORIES = [
    {"id": "US-1", "title": "a", "acceptanceCriteria": ["It names the shop"], "passes": False},
    {"id": "US-2", "title": "b", "passes": False},
]
PRD = json.dumps({"userStories": STORIES}, indent=2)


@pytest.mark.parametrize(
    ("name", "text", "ticked"),
    [
        ("plan.md", OUTLINE, OUTLINE.replace(": a\n", ": a ✅\n").replace(": b\n", ": b ✅\n")),
        ("tasks.md", KIRO, KIRO.replace("[ ] ", "[x] ")),
        ("shop.plan.md", CURSOR, CURSOR.replace("pending", "completed")),
        ("prd.json", PRD, PRD.replace("false", "true")),
    ],
    ids=["outline", "kiro", "cursor", "prd"],
)
def test_criteria_reach_the_reviewer_and_the_merged_plan_is_ticked(plans, name, text, ticked):
    plans.init()
    (plans.folder / name).write_text(text)
    plans.script(reviewer='cat "$TERMDECK_PROMPT_FILE" >> "$HERE/reviews"; report REVIEW_PASS')

    plans.call("run", file=name, agent_command=plans.worker)
    assert states(plans.wait()) == {"a": "completed", "b": "completed"}
    plans.call("merge")

    assert "- It names the shop" in (plans.scripts / "reviews").read_text()
    assert (plans.folder / name).read_text() == ticked
    assert all(step["done"] for step in plans.call("check", file=name)["steps"])


def test_a_named_dialect_holds_when_the_edited_plan_is_read_again(plans):
    plans.init()
    plans.script(a="report FAILED")
    plans.write("## Step 1: Design\n\n1. a\n")
    assert states(plans.run(dialect="heading-groups", attempts=1)) == {"a": "failed"}

    plans.write("## Step 1: Design\n\n1. b\n")
    plans.call("retry")
    assert states(plans.wait()) == {"b": "completed"}
