import shlex

import pytest

from termdeck.agents.guard.judge import refusal
from termdeck.agents.headless.base import WorkerRights
from termdeck.core.job import Ending, Outcome
from termdeck.core.run import Attempt, StepRun
from termdeck.plans.denials import denials_of


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("perl -e 'print 1'", "perl *"),
        ("npm install left-pad 2>&1 | tail -5", "npm install *"),
        ("npm ci | tail", "npm ci"),
        ("git push", None),
        ("rm ../x", None),
        ("sh -c 'npm ci'", None),
        ("npm ci > ../log", None),
        ('npm ci --prefix "$HOME"', None),
    ],
)
def test_a_cure_allows_the_command_and_is_general_only_where_that_is_safe(
    tmp_path, command, allowed
):
    outcome = Outcome(Ending.REPORTED, denied=[f"$ {command}"])
    (denial,) = denials_of(StepRun("s", "", attempts=[Attempt(1, "", "", 0, outcome=outcome)]))
    assert shlex.split(denial.cure) == ["--allow", allowed or command]
    rights = WorkerRights("edits", str(tmp_path), [allowed or command], workspace=str(tmp_path))
    assert refusal(command, rights) == ""
