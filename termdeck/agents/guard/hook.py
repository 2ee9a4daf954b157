"""The program that an agent asks about a command. The rights are in its environment.

Its one argument names a dialect. It reads the agent's request, and prints the answer in its form.
"""

import json
import os
import sys
from functools import partial

from termdeck.agents.guard.judge import refusal
from termdeck.agents.headless.base import RIGHTS_VARIABLE, WorkerRights
from termdeck.agents.headless.dialects import dialect_named
from termdeck.core.daemon import python_module

REFUSED = "Not allowed in this run"


def hook_command(dialect: str) -> list[str]:
    return python_module(f"{__package__}.hook", dialect)


def why_not(rights_json: str, command: str, cwd: str) -> str:
    """The refusal in words for the model, or ""."""
    why = refusal(command, WorkerRights(**json.loads(rights_json)), cwd)
    return why and f"{REFUSED}: {why}. Go on in another way."


if __name__ == "__main__" and (asker := dialect_named(sys.argv[1])):
    judged = partial(why_not, os.environ[RIGHTS_VARIABLE])
    print(json.dumps(asker.answer(json.load(sys.stdin), judged)))
