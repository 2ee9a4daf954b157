"""Plans as agents' plan modes and Kiro write them, and documents that are no plans."""

import pytest

from termdeck.commands.declared.plan_files import DIALECT
from termdeck.plans.parsing.dialects import FINDERS
from termdeck.plans.parsing.plan import parse_plan, read_plan
from termdeck.plans.parsing.source import PlanError
from termdeck.plans.parsing.ticking import only_ticks_differ, tick
from tests.plans.parsing.samples import SAMPLES, order


def parsed(lines, dialect=""):
    return parse_plan(lines.replace(" | ", "\n"), named=dialect)


def titles(plan):
    return ", ".join(step.title for step in plan.steps if not step.done)


def test_all_under_a_step_is_its_detail_and_criteria_are_kept_apart():
    plan = read_plan(SAMPLES["09"])
    record, page, mail = plan.steps
    assert (record.checks, record.criteria) == (
        ("python -m loans.check",),
        ("an old loan has no date.",),
    )
    assert "Due within three days" in page.detail and "Oldest first" in page.detail
    assert page.criteria == ("The page lists a due loan", "It fits a phone")
    assert (mail.title, mail.gate, mail.detail) == (
        "Send the mail",
        True,
        "One message for each borrower.",
    )
    assert plan.criteria == ("Nobody is reminded twice in a day",)
    assert "loans/mail.py" in plan.context and "no address" in plan.context


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("## Phase 1 — a | - x | - y | ## Phase 2: Risks | - z", "a, Risks"),
        ("## 🚀 Step A: a | ## **Step B:** b | ## Step C. c", "a, b, c"),
        ("## Phase I: a | ### Step 1: x | ### Step 2: y | ## Phase II: b", "a, b"),
        ("## Étape 1 : a | - x | ## Étape 2 : b", "a, b"),
        (
            "## Changes | ### 1. `a.py` | - x | ### 2) Context | ### 3. Risks | - r",
            "`a.py`, Context",
        ),
        ("## 1. Context | - x | ## 2. Add a | ## 3. Add b | ## 4. Files to modify", "Add a, Add b"),
        ("## 1. Goals | ## 2. Implementation | ### 2.1 a | ### 2.2 b | ## 3. Risks", "a, b"),
        ("## Findings | ### 1. x | ### 2. y | ## Fixes | ### 1. a | ### 2. b", "a, b"),
        ("## Work | ### Step 1: a | ## Testing | ### Step 2: b | ### Step 1: x", "a, b"),
        ("## Changes | ### 1. a | ## Tests | ### 2. b | ## Risks | ### 3. x", "a, b"),
        ("## 1. x | ## 2. Roadmap | ### Phase 1: a | ### Phase 2: b", "a, b"),
        ("## 1. Add a | ### Step 1: x | ### Step 2: y | ## 2. Add b", "Add a, Add b"),
        ("## Timeline | ### Phase 1: x | ## Phase 1: a | ## Phase 1 risks | ## Phase 2: b", "a, b"),
        ("## Plan | **Step 1: a** | - x |  | **Step 2: b** | More. | ## Risks | - r", "a, b"),
        ("## Step 1: a | - [ ] x | - [ ] y | ## Step 2: b | - [ ] z", "a, b"),
        ("## Phase 1: a | - [ ] x | ## Phase 2: b | Only prose.", "a, b"),
        ("## Phase 1: a | Done when: | - [ ] x | ## Phase 2: b | ### Acceptance | - [ ] y", "a, b"),
        (
            "## Step 1: a ✅ | ## Step 2: b (done) | ## Step 3 | Status: Complete | ## Step 4: d",
            "d",
        ),
        (
            "## ✅ Step 1: a | Prerequisites: | - [x] x | ## Step 2: Mark as done",
            "a, Mark as done",
        ),
        ("## Layout | - x | - y | ## Steps | 1. a | 2. b | ## Verification | - z", "a, b"),
    ],
)
def test_which_headings_are_the_steps(lines, expected):
    plan = parsed(f"# Plan | {lines}")
    assert (plan.dialect, titles(plan)) == ("outline", expected)
    assert "{" not in order(plan)


@pytest.mark.parametrize(
    ("lines", "dialect", "expected"),
    [
        (
            "## Phase 1: x | - a `accept: true` | - b | ## Phase 2: y | - c",
            "heading-groups",
            "a, b, c",
        ),
        ("## 1. x | - a | ## 2. y | 1. b [approval]", "heading-groups", "a, b"),
        ("## Do | - a | ## Risks | - r | ## Files to change | - f", "heading-groups", "a"),
        (
            "## Do | - a `accept: true` |  | Files: | - f | ## Design | - Write b",
            "heading-groups",
            "a, Write b",
        ),
        ("## Phase 1: x | - [ ] a | - [ ] b | ## Phase 2: y | - [ ] c", "checklist", "a, b, c"),
        ("## 1. x | Prose. | ## 2. y | ### To-dos | - [ ] a", "checklist", "a"),
        ("## Do | - [ ] a | ## Acceptance criteria | - [ ] x", "checklist", "a"),
        ("- [ ] 1. a | - [ ] 2. b", "checklist", "1. a, 2. b"),
        ("## 1. x | - [ ] 1.1 a | - [ ] 1.2 b | ## 2. y | - [ ] 2.1 c", "kiro", "a, b, c"),
        ("- [ ] 1. a | - [ ]* 1.1 x | - [ ] 2. Tests | - [ ]* 2.1 y", "kiro", "a"),
        ("- [ ] 1.0 x |   - [ ] 1.1 a | - [ ] 10.0 b", "kiro", "a, b"),
        ("- [ ]* 1. x |   - [ ] 1.1 y | - [ ] 2. a | - [ ]\\* 3. z", "kiro", "a"),
    ],
)
def test_lists_that_are_the_steps(lines, dialect, expected):
    plan = parsed(lines)
    assert (plan.dialect, titles(plan)) == (dialect, expected)


def test_a_check_among_criteria_belongs_to_the_step_that_they_follow():
    plan = parsed(
        "## Step 1: a | - `accept: one` | ## Step 2: b | ## Verification | - All `accept: two`"
    )
    assert [step.checks for step in plan.steps] == [("one",), ("two",)]


def test_criteria_under_a_heading_with_steps_are_its_last_steps():
    plan = parsed("## A | - [ ] a | - [ ] b | ### Done when | - x | ## B | - [ ] c")
    assert [step.criteria for step in plan.steps] == [(), ("x",), ()]


def test_a_phase_without_tasks_is_not_dropped_silently():
    (warning,) = parsed("## Phase 1: x | ### Task 1: a | ## Phase 2: y | - b").warnings
    assert warning == (3, "this phase has no `Task N` heading, so it is not run")


def test_a_kiro_parent_lends_its_words_and_its_check_to_its_parts():
    plan = read_plan(SAMPLES["10"])
    first, last = plan.by_id["task-3.1"], plan.by_id["task-3.2"]
    assert "loan list's layout" in first.context and "Cancel one" not in first.context
    assert (first.checks, last.checks) == ((), ("make pages",))
    assert "property test" not in plan.context
    assert "3 optional tasks are not run" in plan.warnings[0].text


def changed_lines(number, *ids):
    data, plan = SAMPLES[number].read_bytes(), read_plan(SAMPLES[number])
    ticked = data
    for id in ids:
        ticked = tick(ticked, plan.by_id[id])
    assert only_ticks_differ(data, ticked)
    pairs = zip(data.decode().split("\n"), ticked.decode().split("\n"), strict=True)
    return [now for was, now in pairs if was != now]


def test_a_kiro_parent_is_ticked_with_its_last_required_part():
    assert changed_lines("10", "task-2.3") == ["- [x] 2.3 Expire old reservations"]
    assert changed_lines("10", "task-2.3", "task-2.1") == [
        "- [x] 2. Keep reservations",
        "- [x] 2.1 Add the table",
        "- [x] 2.3 Expire old reservations",
    ]


def test_a_heading_is_ticked_where_its_step_has_no_box_and_a_manual_check_never():
    assert changed_lines("09", "step-2", "step-3") == [
        "- [x] The page lists a due loan",
        "### Step 3: Send the mail [approval] ✅",
    ]


@pytest.mark.parametrize(
    ("written", "ticked"),
    [
        ("## Step 1: a ##\r\n", "## Step 1: a ✅ ##\r\n"),
        ("## Step 1: Port to C#", "## Step 1: Port to C# ✅"),
        ("## [ ] Step 1: a", "## [x] Step 1: a"),
        ("## Step 1: Draw [ ] boxes  \n", "## Step 1: Draw [ ] boxes ✅  \n"),
        ("Step 1: a\n---\n", "Step 1: a ✅\n---\n"),
        ("**Step 1: a**\n\n**Step 2: b**", "**Step 1: a** ✅\n\n**Step 2: b**"),
    ],
)
@pytest.mark.parametrize("edit", ["", "A new line.\n\n"])
def test_a_ticked_heading_is_the_same_step_and_done(written, ticked, edit):
    step = parse_plan(written).steps[0]
    assert tick((edit + written).encode(), step) == (edit + ticked).encode()
    again = parse_plan(ticked).steps[0]
    assert (again.id, again.title, again.done) == (step.id, step.title, True)


REMARKS = " | ".join(f"## Topic {n} | " + " | ".join(["- It is so"] * 10) for n in range(10))


@pytest.mark.parametrize(
    ("lines", "cause", "dialect", "count"),
    [
        (
            f"# Storage | {REMARKS}",
            "its 100 list items have no check or box",
            "heading-groups",
            100,
        ),
        (
            "# Cache design | ## Keys | - Short | - Unique",
            "title says `design`",
            "heading-groups",
            2,
        ),
        (REMARKS.replace("Topic", "Part"), "nor do their 100 list items", "outline", 10),
        ("# Cache | ## Keys | - Short | ## Drawbacks | - x", "heading `drawbacks`", "outline", 1),
        ("# Cache | ## 1. Goals | ## 2. Keys | ## 3. Design", "read as chapters", "outline", 1),
        ("# Cache | ## Acceptance criteria | - [ ] x", "lists that are not run", "checklist", 1),
        ("# Changelog | ## 2.1 May | - Faster | ## 2.0 April | - New", "`changelog`", "outline", 2),
    ],
)
def test_what_may_be_no_plan_is_refused_until_a_dialect_is_named(lines, cause, dialect, count):
    with pytest.raises(PlanError, match=f"may be no plan: .*{cause}.*--dialect {dialect}"):
        parsed(lines)
    assert len(parsed(lines, dialect).steps) == count


def test_one_check_settles_that_it_is_a_plan():
    assert len(parsed(f"{REMARKS} `accept: true`").steps) == 100


def test_a_named_dialect_overrules_and_one_that_does_not_fit_is_refused():
    lines = "## Step 1: x | - a | - b"
    assert order(parsed(lines, "heading-groups")) == "{s1.1 s1.2}"
    assert set(DIALECT.choices) == {*FINDERS, "cursor", "prd"}
    for dialect in ("kiro", "cursor", "prd"):
        with pytest.raises(PlanError, match=f"`{dialect}`"):
            parsed(lines, dialect)


@pytest.mark.parametrize(
    ("heading", "last"),
    [("## Step {}: Add it", 1001), ("## {}. Add it", 101), ("**{}. Add it**\n", 101)],
)
def test_a_long_count_loses_no_step_and_a_year_is_none(heading, last):
    lines = ["# Plan", *map(heading.format, [*range(1, last + 1), 2031])]
    assert len(parse_plan("\n".join(lines)).steps) == last
