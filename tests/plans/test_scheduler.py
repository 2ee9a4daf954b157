import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.run import Attempt, Evidence, RunOptions, StepRun, StepState
from termdeck.plans.model import Plan, Step
from termdeck.plans.scheduler import agenda

CONFLICT = Attempt(1, "", "", 0, evidence=Evidence(conflicts=["routes"]))
STATES = {
    ".": {},
    "x": {"state": StepState.COMPLETED},
    "f": {"state": StepState.FAILED},
    "s": {"state": StepState.CANCELED, "skipped": True},
    "w": {"state": StepState.WORKING, "lane": 0},
    "W": {"state": StepState.WORKING, "lane": 0, "alone": True},
    "?": {"state": StepState.INPUT_REQUIRED, "lane": 0},
    "l": {"state": StepState.COMPLETED, "lane": 0},
    "r": {"attempts": [Attempt(1, "", "", 0)]},
    "c": {"attempts": [CONFLICT]},
    "C": {"attempts": [CONFLICT, CONFLICT]},
    "v": {"attempts": [CONFLICT], "state": StepState.WORKING, "lane": 0},
    "V": {"attempts": [CONFLICT, CONFLICT], "state": StepState.WORKING, "lane": 0},
    "z": {"not_before": 5},
}


def plan_of(waits, gates=""):
    steps = (
        Step(id, id, id, after=tuple(after), group=after or "first", gate=id in gates)
        for id, after in waits.items()
    )
    return Plan("", "heading-groups", tuple(steps))


DIAMOND = {"a": "", "b": "a", "c": "a", "d": "a", "e": "bcd"}


def due(marks, gates="", **options):
    plan = plan_of(DIAMOND, gates)
    steps = [StepRun(s.id, "", **STATES[m]) for s, m in zip(plan.steps, marks, strict=True)]
    return agenda(plan, steps, RunOptions(**{"jobs": 2} | options), now=0)


@pytest.mark.parametrize(
    ("marks", "options", "starts"),
    [
        (".....", {}, "a alone"),
        ("l....", {}, ""),
        ("x....", {}, "b 0, c 1"),
        ("x....", {"jobs": 1}, "b alone"),
        ("x....", {"in_place": True}, "b alone"),
        ("x....", {"jobs": 1, "on_prompt": "ask"}, "b 0"),
        ("x?...", {"jobs": 1, "on_prompt": "ask"}, "c 1"),
        ("xw...", {}, "c 1"),
        ("xW...", {}, ""),
        ("xfx..", {}, "d alone"),
        ("xfxx.", {}, ""),
        ("xsxx.", {}, "e alone"),
        ("x....", {"fan_out": True}, "bcd alone"),
        ("xr...", {"fan_out": True}, "b 0, cd 1"),
        ("xz...", {}, ""),
    ],
)
def test_what_starts(marks, options, starts):
    found = due(marks, **options).starts
    assert (
        ", ".join(f"{''.join(s.steps)} {'alone' if s.alone else s.lane}" for s in found) == starts
    )


def test_a_gate_holds_only_its_own_step_and_a_limit_holds_all():
    gated = due("x....", gates="be")
    assert gated.gates == ["b"] and [start.steps for start in gated.starts] == [("c",), ("d",)]
    assert due("xz...").wake_at == 5


@pytest.mark.fuzz
@given(st.data(), st.integers(1, 4), st.booleans())
def test_any_plan_finishes_in_order_within_its_jobs(data, jobs, fan_out):
    ids = "abcdefgh"
    waits = {
        id: "".join(data.draw(st.sets(st.sampled_from(ids[:n])))) if n else ""
        for n, id in enumerate(ids)
    }
    plan, steps = plan_of(waits), {id: StepRun(id, "") for id in ids}
    running = []
    while True:
        running += agenda(plan, [*steps.values()], RunOptions(jobs=jobs, fan_out=fan_out), 0).starts
        if not running:
            break
        assert len({start.lane for start in running}) == len(running) <= jobs
        assert len(running) == 1 or not any(start.alone for start in running)
        for start in running:
            steps[start.steps[0]].lane, steps[start.steps[0]].alone = start.lane, start.alone
            for id in start.steps:
                assert all(steps[before].state is StepState.COMPLETED for before in waits[id])
                steps[id].state = StepState.WORKING
        for id in running.pop(data.draw(st.integers(0, len(running) - 1))).steps:
            steps[id] = StepRun(id, "", StepState.COMPLETED)
    assert {step.state for step in steps.values()} == {StepState.COMPLETED}


@pytest.mark.parametrize(
    ("marks", "started"),
    [("xcc..", "bd"), ("xvc..", "d"), ("xwC..", ""), ("x.C..", "c"), ("xV...", "")],
)
def test_steps_that_collide_take_turns(marks, started):
    assert "".join(start.steps[0] for start in due(marks, jobs=4).starts) == started
