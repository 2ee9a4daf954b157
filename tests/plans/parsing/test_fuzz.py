"""Any text is refused with a reason, or is a plan that can be stored, run and ticked."""

import json
import random
import re

import pytest

from termdeck.core.decoding import decode
from termdeck.plans.model import Plan
from termdeck.plans.parsing.dialects import FINDERS
from termdeck.plans.parsing.marks import safe_id
from termdeck.plans.parsing.order import stages
from termdeck.plans.parsing.plan import parse_plan
from termdeck.plans.parsing.preview import preview, preview_lines
from termdeck.plans.parsing.source import PlanError
from termdeck.plans.parsing.ticking import only_ticks_differ, tick
from tests.harness.fuzzing import seeds
from tests.harness.spoiling import with_odd_values, with_typos
from tests.plans.parsing.samples import FOLDER, SAMPLES

pytestmark = pytest.mark.fuzz

OPENINGS = [
    *("# ", "## ", "### Task 1: ", "## Task 2 ", "- ", "* ", "1. ", "10) ", "• ", "> ", "", ""),
    *("- [ ] ", "- [ ] ", "- [x] ", "- [X] ", "- [] ", "2. [-] ", "- [ ] T001 [P] ", "- - [ ] "),
    *("## Step 1: ", "### 2. ", "- [ ] 1. ", "- [ ] 1.1 ", "- [ ]* 1.2 ", "## Risks", "Verify:"),
    *("```", "```ralph-task", "~~~", "<!--", "-->", "---", "===", "<div>", "[a]: ", "| "),
]
WORDS = [
    *("a", "b", "é", "漢", "[ ]", "[x]", "[approval]", "`accept: x`", "`accept-file: y`", "`", "#"),
    *('{"id": "a"}', '{"id": "b", "after": ["a"]}', "Validation Commands", "Notes", "**", "\\"),
    *("\x0c", "\x0b", "\x85", "\u2028", "\u200b", "\xa0", "\t", "\ufeff", "\x1b[1m", "\x1b", "\r"),
]
INDENTS = ["", "", "", "", " ", "  ", "   ", "    ", "\t", "\u3000", "\x1b[0m"]
RECORDS = sorted((FOLDER / "records").iterdir())
RECORD_PIECES = [
    *(*WORDS, *"\"':,{}[]|>&*!?~", "- ", " &a ", " *a", " !!map ", " null", "\n---\n"),
    *("\n    status:", "\n    status: []", "\n  - {content: a}", "\n  - &a", "\n  - content: b"),
]
# What git refuses in a ref's name, and a file system in a folder's.
UNFIT_ID = re.compile(r"^$|^[.-]|\.$|\.\.|\.lock$|[^\w.-]", re.I)


def line(chance):
    words = chance.choices(WORDS, k=chance.randrange(4))
    return chance.choice(INDENTS) + chance.choice(OPENINGS) + chance.choice(["", " "]).join(words)


def scribble(chance):
    return "\n".join(line(chance) for _ in range(chance.randint(1, 14)))


def damaged_sample(chance):
    lines = chance.choice(list(SAMPLES.values())).read_text().split("\n")
    for _ in range(chance.randint(1, 5)):
        at = chance.randrange(len(lines))
        changed = [[], [lines[at]] * 2, [line(chance), lines[at]], [f"  {lines[at]}"]]
        lines[at : at + 1] = chance.choice(changed)
    return "\n".join(lines)


def damaged_records(chance):
    return with_typos(chance.choice(RECORDS).read_text(), RECORD_PIECES, chance)


def odd_stories(chance):
    stories = json.loads((FOLDER / "records" / "prd.json").read_text())
    stories["userStories"][1] |= {"dependsOn": ["US-003"], "status": "open"}
    indent, escaped = chance.choice([None, 1, "\t"]), chance.random() < 0.5
    text = json.dumps(with_odd_values(stories, chance), indent=indent, ensure_ascii=escaped)
    return text.encode(errors="replace").decode()


def check_plan(plan):
    ids = [step.id for step in plan.steps]
    assert len({id.lower() for id in ids}) == len(ids) and not any(map(UNFIT_ID.search, ids))
    assert all(step.title and not re.search("[\0-\x1f]", step.title) for step in plan.steps)
    assert Plan.from_json(json.loads(json.dumps(plan.to_json()))) == plan
    assert "\x1b" not in "".join(preview_lines(preview(plan)))
    finished = {step.id for step in plan.steps if step.done}
    for stage in stages(plan.steps):
        assert all(finished.issuperset(step.after) for step in stage)
        finished |= {step.id for step in stage}
    assert finished == set(ids)


def check_ticking(text, chance):
    data = original = text.encode(chance.choice(["utf-8", "utf-16"]))
    plan = parse_plan(decode(data))
    open_steps = [step for step in plan.steps if step.boxes]
    chosen = chance.sample(open_steps, chance.randint(0, len(open_steps)))
    for step in chosen:
        data = tick(data, step)
    assert data == tick(original, *chosen) == tick(data, *chosen)
    assert only_ticks_differ(original, data) and only_ticks_differ(data, original) == (not chosen)
    after = parse_plan(decode(data))
    assert [(step.id, step.done) for step in after.steps] == [
        (step.id, step.done or step in chosen) for step in plan.steps
    ]


@pytest.mark.parametrize(
    ("write", "count"),
    [(scribble, 300), (damaged_sample, 30), (damaged_records, 100), (odd_stories, 60)],
)
def test_any_text_is_refused_or_can_be_run_and_ticked(write, count):
    accepted = 0
    for seed in seeds(count):
        text = write(chance := random.Random(seed))
        try:
            try:
                plan = parse_plan(text)
            except PlanError as refusal:
                assert str(refusal).isprintable()
                continue
            accepted += 1
            check_plan(plan)
            check_ticking(text, chance)
        except Exception as error:
            raise AssertionError(f"seed {seed}: {text!r}") from error
    assert accepted > count // 4


def test_any_dialect_that_is_named_refuses_a_text_or_reads_it_as_a_plan():
    for seed in seeds(100):
        chance = random.Random(seed)
        text = chance.choice([scribble, damaged_sample, damaged_records])(chance)
        dialect = chance.choice(["prd", "cursor", *FINDERS])
        try:
            plan = parse_plan(text, named=dialect)
            assert plan.dialect == dialect
            check_plan(plan)
        except PlanError as refusal:
            assert str(refusal).isprintable()
        except Exception as error:
            raise AssertionError(f"seed {seed}, {dialect}: {text!r}") from error


def test_any_name_gives_an_id_that_fits_a_ref_and_a_folder():
    for seed in seeds(300):
        chance = random.Random(seed)
        parts = chance.choices(["a", ".", "lock", ".LOCK", "/", "-", " ", "𠀀" * 40], k=5)
        id = safe_id("".join(parts))
        assert not id or not UNFIT_ID.search(id), id
        assert len(f"{id}.lock".encode()) <= 255
