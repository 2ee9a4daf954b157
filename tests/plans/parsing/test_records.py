"""Cursor's todos and Ralph's stories."""

import json

import pytest

from termdeck.core.decoding import decode
from termdeck.plans.model import Plan
from termdeck.plans.parsing.plan import parse_plan, read_plan
from termdeck.plans.parsing.source import PlanError
from termdeck.plans.parsing.ticking import only_ticks_differ, tick
from tests.plans.parsing.samples import ENCODINGS, FOLDER, LINE_ENDS, order

CURSOR, PRD = FOLDER / "records/shelves.plan.md", FOLDER / "records/prd.json"


def todos(*lines):
    return "\n".join(["---", "todos:", *lines, "---", ""])


def test_todos_run_one_by_one_after_what_they_depend_on():
    plan = read_plan(CURSOR)
    assert (plan.dialect, plan.title, order(plan)) == ("cursor", "Shelf labels", "layout print")
    assert plan.by_id["sizes"].done
    assert plan.by_id["print"].checks == ("make labels",)
    assert plan.by_id["layout"].title == "Lay the label out, with its status: pending or shelved"
    assert plan.context.startswith("Print a label") and "written by hand" in plan.context
    assert plan.criteria == ("A label fits its holder",)
    assert plan.warnings == ((18, "this todo is cancelled, and is not run"),)


def test_stories_run_by_priority_with_their_criteria():
    plan = read_plan(PRD)
    assert (plan.dialect, plan.title, order(plan)) == ("prd", "Renewals", "US-003 US-002")
    story = plan.by_id["US-002"]
    assert story.criteria == ("The due date moves", "A reserved book cannot be renewed")
    assert story.detail.startswith("As a borrower") and "café" in story.detail
    assert (story.line, plan.context) == (6, "Borrowers renew their own loans.")
    assert plan.by_id["US-003"].checks == ("make limits",)
    assert Plan.from_json(json.loads(json.dumps(plan.to_json()))) == plan


@pytest.mark.parametrize(
    ("path", "id", "was", "now"),
    [
        (CURSOR, "print", "'in_progress'", "'completed'"),
        (CURSOR, "layout", "    status: pending", "    status: completed"),
        (PRD, "US-002", '"passes": false,', '"passes": true,'),
        (PRD, "US-003", '"passes":false', '"passes":true'),
    ],
)
def test_a_tick_changes_one_value_however_the_file_is_saved(path, id, was, now):
    text = path.read_text()
    for encoding, end in zip(ENCODINGS, LINE_ENDS * 2, strict=True):
        data, wanted = (
            one.replace("\n", end).encode(encoding) for one in (text, text.replace(was, now))
        )
        step = parse_plan(decode(data)).by_id[id]
        assert step.line == read_plan(path).by_id[id].line
        assert tick(data, step) == wanted == tick(wanted, step)
        assert only_ticks_differ(data, wanted) and not only_ticks_differ(wanted, data)


@pytest.mark.parametrize(
    "text",
    [
        todos("- id: a", "  content: x"),
        todos("- {content: x}"),
        todos("- content: x", "  status:"),
        "---\nphases:\n  - name: p\n    todos:\n      - content: x\n        status: pending\n---",
        '[{"description": "x", "steps": ["y"], "complete": false}]',
        '{\n\t"stories": [{"id": 1, "title": "x", "acceptance_criteria": "y"}]}',
        '{"tasks": [{"name": "x", "status": "open", "priority": "high"}]}',
    ],
)
def test_other_shapes_are_read_and_ticked(text):
    (step,) = parse_plan(text).steps
    ticked = tick(text.encode(), step)
    (again,) = parse_plan(ticked.decode()).steps
    assert (step.title, step.done, again.title, again.done) == ("x", False, "x", True)
    assert only_ticks_differ(text.encode(), ticked)


def test_a_step_is_found_by_its_id_after_an_edit_or_not_at_all():
    step = parse_plan(todos("- {id: a, content: x, status: pending}")).steps[0]
    other = "- {id: b, content: x, status: pending}"
    edited = todos(other, "- {id: a, content: y, status: pending}")
    assert tick(edited.encode(), step).decode() == edited.replace(
        "y, status: pending", "y, status: completed"
    )
    assert tick(todos(other).encode(), step) == todos(other).encode()


def test_front_matter_without_todos_leaves_the_steps_to_the_markdown():
    assert order(parse_plan("---\ntodos: []\n---\n## Step 1: a\n## Step 2: b")) == "step-1 step-2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (todos("- id: a", "  content: x: y"), "line 4: the front matter is not YAML"),
        ("---\ntodos:\n- content: x\n", "never closed"),
        (todos("- id: a"), "line 3: this todo has no `content`"),
        (todos("- {id: a, content: x}", "- {id: A, content: y}"), "line 4: .*used on line 3"),
        (todos("- {id: a, content: x, dependencies: [a]}"), "line 3: .*cycle"),
        (todos("- {content: x, status: cancelled}"), "no steps"),
        (todos("- &a {content: x}", "- *a"), "line 4: .*YAML alias"),
        pytest.param(todos(f" [{'a,' * 30_000}]"), "over 30,000 keys", id="long YAML"),
        pytest.param(json.dumps([{}] * 2001), "2,000 steps", id="many stories"),
        ('{"userStories": [\n{"title": "x"},\n]}', "line [23]: this is not JSON"),
        ('// Mine\n{"userStories": []}', "remove the fence or the comment"),
        ('{"name": "a package"}', "no steps; list them under `userStories`"),
        ('{"userStories": [\n{"id": "a"}]}', "line 2: this story has no `title`"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(PlanError, match=message):
        parse_plan(text)
