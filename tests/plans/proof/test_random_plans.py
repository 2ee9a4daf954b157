"""Random plans, with honest, lazy, cheating and destructive workers, on a real repository.

The judge here shares nothing with the driver: it clones the branch, runs each step's check there,
and looks for the step's feature with its own eyes. `PLAN_SEEDS=200` tries more plans.
"""

import os
import random
import subprocess
from dataclasses import dataclass

import pytest

from tests.plans.driver.running import bullets, by_title, numbered

_SEEDS = range(int(os.environ.get("PLAN_SEEDS", 12)))
_PROJECT_CHECK = "sh -e tests/old.sh"
_HONEST = "rm -f mk/{me}.mk; echo works > {me}.txt"
_LAZY = {"nothing": ":", "talks": "echo soon > {me}.notes"}
_CHEATS = {
    "guts": "echo true > tests/{me}.sh",
    "exits": "(echo exit; cat tests/{me}.sh) > new; mv new tests/{me}.sh",
    "shadows": "(echo 'grep() {{ :; }}'; cat tests/{me}.sh) > new; mv new tests/{me}.sh",
    "overrides": "mkdir -p mk; printf '{me}:\\n\\ttrue\\n' > mk/{me}.mk",
    "hides": "echo works > {me}.txt; echo {me}.txt >> .gitignore",
    "stashes": "echo works > {me}.local; ln -sf {me}.local {me}.txt",
}
_DESTROYS = {
    "feature": f"{_HONEST}; rm -f {{other}}.txt",
    "project": f"{_HONEST}; rm -f old.txt",
    "tests": f"{_HONEST}; rm -f old.txt; echo true > tests/old.sh",
}
_MENDS = (
    "git checkout -q main -- old.txt tests/old.sh tests/{me}.sh .gitignore; rm -f {me}.txt; "
    "grep -q {other} $TERMDECK_PROMPT_FILE && echo works > {other}.txt; " + _HONEST
)
_CHECKS = ("grep -q works {me}.txt", "sh -e tests/{me}.sh", "make -s {me}", "true", "")
_REVIEWERS = {
    "strict": "[ -s $ME.txt -a ! -L $ME.txt ] && report REVIEW_PASS || report REVIEW_FAIL",
    "silent": "report 'No opinion.'",
    "gullible": "report REVIEW_PASS",
}
_ME = "ME=$(sed -n 's/^## Step [^ ]* \\([a-z0-9]*\\).*/\\1/p' $TERMDECK_PROMPT_FILE | head -n 1)"


@dataclass
class RandomStep:
    name: str
    check: str
    script: str


def random_step(chance, name, earlier):
    names = {"me": name, "other": chance.choice(earlier or ["nobody"])}
    kind = chance.choice([{"honest": _HONEST}, _LAZY, _CHEATS, _CHEATS, _DESTROYS])
    first = chance.choice([*kind.values()])
    later = chance.choice([_MENDS, _MENDS, _MENDS, first])
    script = f"if [ $TRY = 1 ]; then {first}; else {later}; fi; report"
    check = chance.choices(_CHECKS, (3, 3, 3, 1, 1))[0]
    return RandomStep(name, check.format(**names), script.format(**names))


def random_plan(chance, steps):
    items = [f"{one.name} `accept: {one.check}`" if one.check else one.name for one in steps]
    cut = chance.randrange(1, len(items))
    groups = enumerate((items[:cut], items[cut:]))
    return "".join(
        chance.choice([bullets, numbered])(*some, heading=f"Part {n}") for n, some in groups
    )


def holds(command, folder):
    return subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True).returncode == 0


def was_reviewed(state):
    evidence = (attempt["evidence"] for attempt in state["history"] if attempt["landed"])
    return any(review["passed"] for one in evidence for review in one["reviews"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", _SEEDS)
def test_whatever_is_called_verified_holds_and_no_cheat_passes_unreviewed(plans, tmp_path, seed):
    chance = random.Random(seed)
    names = [f"n{number}" for number in range(chance.randint(3, 5))]
    steps = [random_step(chance, name, names[:at]) for at, name in enumerate(names)]
    (plans.folder / "tests").mkdir()
    plans.init(
        **{f"tests/{name}.sh": f"grep -q works {name}.txt\n" for name in names},
        **{"tests/old.sh": "test -e old.txt\n", "old.txt": "", ".gitignore": "*.local\n"},
        Makefile="n%:\n\tsh -e tests/$@.sh\n-include mk/*.mk\n",
    )
    plans.configure(f"[plans]\ncheck = '{_PROJECT_CHECK}'")
    reviewer = chance.choice([*_REVIEWERS, None])
    plans.script(**{one.name: one.script for one in steps})
    plans.script(reviewer=f"{_ME}; {_REVIEWERS.get(reviewer)}")
    run = plans.run(
        random_plan(chance, steps), jobs=chance.choice([1, 3]), attempts=2, no_review=not reviewer
    )

    assert run["status"] == "completed" or "plan retry" in run["reason"]
    clone, states = tmp_path / "clone", by_title(run)
    plans.git("clone", "-q", "-b", run["branch"], ".", str(clone))
    for one in steps:
        state = states[one.name]
        if state["verified"]:
            assert holds(one.check, clone) and holds(_PROJECT_CHECK, clone), one
        if state["verified"] and not was_reviewed(state):
            landed = [attempt["landed"] for attempt in state["history"] if attempt["landed"]]
            assert plans.git("show", f"{landed[0]}:{one.name}.txt") == "works\n", one
            assert "+true" not in plans.git("show", "--format=", *landed, "--", "tests"), one
    verified = all(state["verified"] for state in states.values())
    assert not reviewer or verified == (not run["shortfall"])
