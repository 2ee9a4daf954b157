import json

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.plans.model import Plan
from termdeck.plans.parsing.plan import parse_plan, read_plan
from tests.plans.parsing.samples import ENCODINGS, LINE_ENDS, RESPELLINGS, SAMPLES, order


def sample(number):
    return read_plan(SAMPLES[number])


@pytest.mark.parametrize(
    ("number", "dialect", "expected", "done", "warned"),
    [
        ("01", "task-sections", "task-2 task-3", ["task-1"], []),
        ("02", "task-sections", "task-1 task-2 task-2.5 iteration-3", [], [41]),
        ("03", "task-sections", "task-1 task-2", [], []),
        ("04", "heading-groups", "{s1.1 s1.2 s1.3} s2.1 s2.2 s2.3", [], []),
        ("05", "heading-groups", "{schema glossary} {queries seed} view", [], []),
        ("06", "spec-kit", "{T002 T003} T004 {T005 T006} T007 T008", ["T001"], [52]),
        ("07", "checklist", "s1.2 s1.3 s2.1 s2.2", ["s1.1"], []),
        ("08", "task-sections", "task-1.2 task-2.1 task-3", ["task-1.1"], []),
        ("09", "outline", "step-1 step-2 step-3", [], []),
        ("10", "kiro", "task-2.1 task-2.3 task-3.1 task-3.2 task-4", ["task-1"], [9]),
        ("11", "outline", "s1.1", [], []),
    ],
)
def test_a_sample_runs_in_the_order_its_author_expects(number, dialect, expected, done, warned):
    plan = sample(number)
    assert (plan.dialect, order(plan)) == (dialect, expected)
    assert [step.id for step in plan.steps if step.done] == done
    assert [warning.line for warning in plan.warnings] == warned
    assert Plan.from_json(json.loads(json.dumps(plan.to_json()))) == plan


def test_validation_commands_are_the_plans_checks_and_no_prose():
    plan = sample("01")
    assert plan.checks == ("python -m pytest -q", "python -m compileall -q billing")
    assert plan.context == "## Overview\n\nAccountants want a month of invoices as one CSV file."
    assert (plan.steps[1].title, plan.steps[1].line) == ("Add the export command", 14)
    assert plan.steps[1].context == ""


def test_files_nested_boxes_and_notes_belong_to_their_task():
    plan = sample("02")
    first = plan.steps[0]
    assert all(text in first.detail for text in ("sync/errors.py", "temporary", "A full disk"))
    assert "Success criteria" not in plan.steps[-1].detail
    assert "hotel wifi" in plan.context


def test_nothing_in_a_fence_or_a_comment_counts():
    plan = sample("03")
    assert [step.boxes for step in plan.steps] == [(12, 23), (40, 47)]
    assert plan.checks == plan.steps[0].checks == ()
    assert "Dropped idea" not in plan.context


def test_heading_groups_carry_checks_a_gate_and_detail():
    changelog, guide, shots, build, copy, announce = sample("04").steps
    assert changelog.checks == ("grep -q 2.0 CHANGELOG.md",)
    assert (guide.title, guide.files) == ("Write the upgrade guide", ("docs/upgrade.md",))
    assert shots.title == "Refresh the screenshots [WIP]"
    assert changelog.group == guide.group == shots.group != build.group == ""
    assert (build.files, build.checks) == (("dist/app.tar.gz",), ("tar -tzf dist/app.tar.gz",))
    assert (copy.title, copy.gate, build.gate) == ("Copy it to the release folder", True, False)
    assert announce.detail == "- thank the contributors\n- link the upgrade guide"
    assert "Keep the tone plain." in build.context
    assert "Keep the tone plain." not in guide.context


def test_edges_replace_the_files_order():
    plan = sample("05")
    assert plan.by_id["view"].after == ("queries", "seed")
    assert plan.by_id["glossary"].after == ()
    assert {step.detail for step in plan.steps} == {""}


def meaning(plan):
    steps = [
        (s.id, s.title.split(), s.done, s.after, s.checks, s.files, s.gate, s.group, len(s.boxes))
        for s in plan.steps
    ]
    return repr((plan.dialect, plan.checks, len(plan.warnings), steps)).lower()


@pytest.mark.parametrize("respelling", RESPELLINGS)
def test_how_it_is_typed_changes_nothing(respelling):
    for path in SAMPLES.values():
        text = path.read_text()
        assert meaning(parse_plan(RESPELLINGS[respelling](text))) == meaning(parse_plan(text))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_how_it_is_saved_changes_nothing(encoding, tmp_path):
    for path, end in zip(SAMPLES.values(), LINE_ENDS * 4, strict=False):
        (saved := tmp_path / path.name).write_text(path.read_text(), encoding, newline=end)
        assert meaning(read_plan(saved)) == meaning(read_plan(path))


def test_a_code_page_is_not_guessed_at(tmp_path):
    (path := tmp_path / "café.md").write_text("\n• [ ] Crème brûlée\n", "cp1252")
    with pytest.raises(TermdeckError, match=r"café\.md: line 2 is not UTF-8; save"):
        read_plan(path)
    path.write_text(path.read_text("cp1252"), "utf-8")
    plan = read_plan(path)
    assert (plan.title, plan.steps[0].title) == ("café", "Crème brûlée")
