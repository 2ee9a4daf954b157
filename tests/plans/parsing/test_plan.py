import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.config.schema import ConfigError
from termdeck.plans.model import Plan
from termdeck.plans.parsing.plan import goal_plan, parse_plan, read_plan
from termdeck.plans.parsing.source import PlanError
from tests.plans.parsing.samples import SAMPLES, order


def task(text, fence):
    return f"1. {text}\n   ```ralph-task\n   {fence}\n   ```\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- a\n* b\n+ c", "{s1.1 s1.2 s1.3}"),
        ("# A\nOnly prose.\n# B\nFirst:\n1. a\n2. b", "s1.1 s1.2"),
        ("# A\n- a\n- b\n1. c\n2. d", "{s1.1 s1.2} s1.3 s1.4"),
        ("1. a\n  - too little indent\n2. b", "s1.1 s1.2"),
        ("# A\n## Context\n- prose\n## Work\n- a\n- b\n### Notes\n- prose", "{s1.1 s1.2}"),
        ("- [ ] a\n- [x] b\n- [ ] c", "s1.1 s1.3"),
        ("- [x] a\n  - [ ] still open\n- [] b\n- [~] c", "s1.1 s1.2 s1.3"),
        ("- Back end\n  - [ ] a\n  - [ ] b\n- Front end\n  - [ ] c", "s1.1 s1.2 s1.3"),
        ("Next:\n3. [ ] a\n4. [ ] b", "s1.1 s1.2"),
        ("# Task 12: The title\n## Do\n- [ ] a\n- [ ] b", "s1.1 s1.2"),
        ("## Task A1 — a\n## **Task 2a:** b\n## ✅ Task #3. c", "task-a1 task-2a task-3"),
        ("## Task 1: All\n### Task 1.1: a\n### Task 1.2: b", "task-1.1 task-1.2"),
        ("### Task 1: a\n### Task 1: b", "task-1 task-1-s1.2"),
        ("### Task 1: a\n- [x] b\n- [ ] write `- [ ]` boxes\n### Task 2: c", "task-2"),
        ("## Task list\n- a\n- b", "{s1.1 s1.2}"),
        ("- [ ] T001 [P] a\n- [x] T002 b\n- [ ] T003 [P] c", "T001 T003"),
        (task("a", '{"id": "a", "after": ["B"]}') + task("b", '{"id": "b", "after": []}'), "b a"),
        (task("a", '{"id":"a"}') + task("b", '{"id":"b/2","after":[]}') + "1. c", "{a b-2} s1.3"),
        ('10. a\n   ```ralph-task\n   {"id": "ten"}\n   ```', "ten"),
    ],
)
def test_order(text, expected):
    assert order(parse_plan(text)) == expected


@pytest.mark.parametrize(
    ("text", "checks", "gate"),
    [
        ("- a `accept: one` `Accept : two`", ("one", "two"), False),
        ("- a [APPROVAL] `accept: one`", ("one",), True),
        ("- a ``accept: test `id -u` = 0``", ("test `id -u` = 0",), False),
        ("- a\n\n  More. `accept: one`\n\n  Last. [approval]", ("one",), True),
        ("- a\n  ```\n  `accept: no` [approval]\n  ```", (), False),
        ("- Send `Accept: application/json`, and explain `[approval]`", (), False),
        ("### Task 1: a [approval]\n- [ ] b `accept: one`", ("one",), True),
        ("### Task 1: a\n#### Validation Commands\n```sh\n$ one\n# no\n```", ("one",), False),
    ],
)
def test_checks_and_gates(text, checks, gate):
    (step,) = parse_plan(text).steps
    assert (step.checks, step.gate) == (checks, gate)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("- a\n- b accept: true", 2, "backticks"),
        ("- a [approval] first", 1, "only at the end"),
        ("- a\n\n```\n- b", 3, "fence is never closed"),
        ("- a\n\n<!--\n- b", 3, "comment is never closed"),
        ("# A\n1. lost\n## B\n- a", 2, "no subheadings"),
        ("- [ ] a\n\n<details>\n- [ ] b\n</details>", 3, "HTML"),
        ("- a `accept-file: ../b`", 1, "outside"),
        ('- a\n```ralph-task\n{"id": "a"}\n```', 2, "indent it"),
        (task("a", '{"id": "a", "team": "web"}'), 2, "ignores `team`"),
        ("- [ ] a\n## Validation Commands\nAsk around.", 2, "no command"),
    ],
)
def test_what_would_be_overlooked_is_reported_with_its_line(text, line, words):
    (warning,) = parse_plan(text).warnings
    assert warning.line == line
    assert words in warning.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no steps"),
        ("# Only\n\nprose", "no steps"),
        ("```\n- [ ] a", "line 1: this fence is never closed"),
        ("- [ ] a\n- [ ]\n", "line 2: this step is empty"),
        (task("a", '{"id": "schema", "after": ["shema"]}'), "line 2: unknown id `shema`.*`schema`"),
        (task("a", '{"id": "a", "after": ["b"]}') + task("b", '{"id": "b"}'), "line 1: .*cycle"),
        (task("a", '{"id": "a", "after": ["a"]}'), "a waits for a"),
        (task("a", '{"id": "a"}') + task("b", '{"id": "A"}'), "line 5: .*used on line 1"),
        (task("a", '{"id": "a", "after": null}'), "line 2: .*list of ids"),
        (task("a", '{"id": "a", "id": "b"}'), "`id` twice"),
        (task("a", '{"id": "a", "aftr": []}'), "nearest is `after`"),
        (task("a", '{"after": []}'), "needs an id"),
        (task("a", "{id: a}"), "not JSON"),
        (task("a", '{"id": "a"}\n   ```\n   ```ralph-task\n   {"id": "b"}'), "line 5: .*second"),
        ("- \x1b", "line 1: this step is empty"),
        ("- a\0", "not UTF-8 text"),
        ("- caf\udce9", "not UTF-8 text"),
        pytest.param("- a\n" * 2001, "limit of 2,000 steps", id="steps"),
        pytest.param("\n" * 20_001, "limit of 20,000 lines", id="lines"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(PlanError, match=message):
        parse_plan(text)


def test_a_file_that_is_no_plan_is_refused_by_name(tmp_path):
    (tmp_path / "big.md").write_text("- a " * 300_000)
    os.mkfifo(tmp_path / "pipe")
    for name, why in {"big.md": "limit of 1 MB", "pipe": "not a file", "gone": "cannot be"}.items():
        with pytest.raises(PlanError, match=f"{name}: .*{why}"):
            read_plan(tmp_path / name)


def test_a_long_opening_is_cut_in_the_title_and_whole_in_the_detail():
    (step,) = parse_plan(f"- \x1b[31m{'word ' * 60}end").steps
    assert len(step.title) <= 200
    assert "\x1b" not in step.title
    assert step.detail.endswith("word end")


def test_a_goal_is_one_step():
    plan = goal_plan(" Fix the login `accept: make test` ")
    (step,) = plan.steps
    assert (plan.dialect, step.title, step.checks) == ("goal", "Fix the login", ("make test",))
    assert goal_plan("Fix it\nbut gently").steps[0].detail == "Fix it\nbut gently"
    with pytest.raises(PlanError, match="empty"):
        goal_plan("  ")


def test_two_large_groups_stay_linear():
    def stored(size):
        group = "- step\n" * size
        plan = parse_plan(f"# A\n{'Prose. ' * 100}\n\n{group}# B\n{group}")
        text = json.dumps(plan.to_json())
        assert [len(ids) for ids in Plan.from_json(json.loads(text)).waits()] == [0, size]
        return len(text)

    assert stored(250) < 11 * stored(25)


def configured(tmp_path, toml, number="04"):
    (config := tmp_path / "plan.toml").write_text(toml)
    return read_plan(SAMPLES[number], config)


@pytest.mark.parametrize("table", ['steps."s1.1"', "steps.s1.1", "S1.1"])
def test_a_plan_config_overrides_one_step(tmp_path, table):
    toml = f'[{table}]\nparallel = false\nagent = "codex"\nmodel = "m"\nchecks = "make"'
    plan = configured(tmp_path, toml)
    first, second = plan.steps[:2]
    assert (first.agent, first.model, first.checks, second.agent) == ("codex", "m", ("make",), "")
    assert order(plan) == "s1.1 {s1.2 s1.3} s2.1 s2.2 s2.3"


def test_a_plan_config_makes_neighbours_parallel(tmp_path):
    plan = configured(tmp_path, "[s1]\nparallel = true\n[iteration-3]\nparallel = false", "02")
    assert order(plan) == "{task-1 task-2 task-2.5} iteration-3"
    assert "still runs alone" in configured(tmp_path, "[s2.1]\nparallel = true").warnings[0].text


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[s1.9]\nagent = 'a'", "plan.toml: unknown step `s1.9`; the nearest"),
        ("[s1.1]\nagnt = 'a'", "nearest valid name is `agent`"),
        ("[s1.1]\nparallel = 'yes'", "true or false"),
        ("[s1.1]\nchecks = ['']", "always pass"),
        ("agent = 'a'", "must stand under a step"),
    ],
)
def test_a_wrong_plan_config_is_refused(tmp_path, toml, message):
    with pytest.raises(ConfigError, match=message):
        configured(tmp_path, toml)


@pytest.mark.fuzz
@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.booleans()), min_size=1, max_size=12))
def test_a_step_waits_for_exactly_the_open_steps_of_earlier_groups(rows):
    text, group_of, group, was_parallel = "", {}, 0, False
    for number, (new_section, parallel, done) in enumerate(rows):
        text += f"## Phase {number}\n" * new_section
        text += f"- [{' x'[done]}] T{number:03} {'[P] ' * parallel}work\n"
        group += new_section or not (parallel and was_parallel)
        group_of[f"T{number:03}"], was_parallel = group, parallel
    plan = parse_plan(text)

    def awaited(step):
        waits = [plan.by_id[name] for name in step.after if not plan.by_id[name].done]
        return {one.id for one in waits}.union(*map(awaited, waits))

    for step in plan.steps:
        earlier = [one for one in plan.steps if group_of[one.id] < group_of[step.id]]
        assert awaited(step) == {one.id for one in earlier if not one.done}
