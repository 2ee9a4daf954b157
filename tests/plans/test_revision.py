"""An edited plan becomes the run's next plan, whatever was done to it."""

import random
from itertools import pairwise

import pytest

from termdeck.core.run import Run, RunOptions, StepRun, StepState
from termdeck.plans.model import Plan
from termdeck.plans.parsing.order import stages
from termdeck.plans.parsing.plan import parse_plan, read_plan
from termdeck.plans.parsing.ticking import tick
from termdeck.plans.repair.matching import matched
from termdeck.plans.repair.revision import revised
from termdeck.plans.step_identity import step_key
from tests.plans.parsing.samples import FOLDER


def run_of(plan, done):
    run = Run("abc123", plan.title, "/shop", "/shop/PLAN.md", 0, RunOptions())
    for step in plan.steps:
        state = StepState.COMPLETED if step.done or step.id in done else StepState.SUBMITTED
        run.steps.append(StepRun(step.id, step.title, state, ticked=step.done))
    return run


def revise(old, new, done=()):
    return revised(run_of(old, done), old, new, matched(old.steps, new.steps))


def listing(*titles):
    return parse_plan("# Shop\n\n" + "".join(f"1. {title}\n" for title in titles))


@pytest.mark.parametrize(
    "path", sorted(one for one in FOLDER.rglob("*") if one.is_file()), ids=lambda path: path.name
)
def test_the_runs_own_ticks_are_no_edit_in_any_dialect(path, tmp_path):
    old = read_plan(path)
    done = old.steps[: len(old.steps) // 2 + 1]
    (tmp_path / path.name).write_bytes(tick(path.read_bytes(), *done))
    new = read_plan(tmp_path / path.name, None, old.dialect)
    assert revise(old, new, {step.id for step in done}).changes == []
    assert [step_key(old, one) for one in old.steps] == [step_key(new, one) for one in new.steps]


@pytest.mark.parametrize("seed", range(60))
def test_no_step_is_lost_doubled_or_wrongly_taken_for_done(seed):
    chance = random.Random(seed)
    names = [f"{verb} {noun}" for verb in ("Add", "Test") for noun in ("login", "logout", "cart")]
    before = chance.choices(names, k=chance.randint(1, 8))
    after = [one for one in before if chance.random() < 0.8] + chance.choices(names, k=2)
    chance.shuffle(after)
    old = listing(*before)
    done = {step.id for step in old.steps if chance.random() < 0.5}
    revision = revise(old, listing(*after), done)
    plan = revision.plan

    assert len(plan.by_id) == len(plan.steps) and done <= plan.by_id.keys()
    assert [step.title for step in plan.steps if step.line] == after
    still_done = done - revision.reopened
    assert all(plan.by_id[id].title == old.by_id[id].title for id in still_done)
    left = [step.id for step in plan.steps if step.id not in still_done]
    for earlier, later in pairwise(left):
        assert earlier in plan.by_id[later].after
    assert stages(plan.steps) and Plan.from_json(plan.to_json()) == plan
    assert bool(revision.changes) == (before != after)


def test_a_reworded_step_keeps_its_id_and_another_does_not_take_it():
    old = listing("Write the release notes", "Fix the feed `accept: make feed`", "Tag it")
    new = listing("Repair RSS `accept: make feed`", "Write release notes", "Email the customers")
    assert [step.id for step in revise(old, new).plan.steps] == ["s1.2", "s1.1", "s1.3a"]
