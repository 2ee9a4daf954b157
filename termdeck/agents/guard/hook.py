"""The program that an agent asks about a command. The rights are in its environment.

Its one argument names a dialect. It reads the agent's request, and prints the answer in its form.
"""

import json
import os
import sys
from collections.abc import Sequence
from functools import partial

from termdeck.agents.guard.judge import policy_refusal, refusal
from termdeck.agents.guard.policy import FORBIDDEN, forbids_call
from termdeck.agents.guard.wording import told_to_model
from termdeck.agents.headless.base import WhyNot, WorkerRights
from termdeck.agents.headless.dialects import dialect_named
from termdeck.agents.logs.fields import Json
from termdeck.core.daemon import python_module


def hook_command(dialect: str) -> list[str]:
    return python_module(f"{__package__}.hook", dialect)


def why_not(rights: WorkerRights, command: str, cwd: str) -> str:
    """The refusal in words for the model, or ""."""
    return told_to_model(refusal(command, rights, cwd))


def answer_plugin(request: Json, why_not: WhyNot) -> Json:
    """Answer one of termdeck's own plugins in an agent. They all ask in this form."""
    if "tool" in request:
        return {"refusal": why_not_call(request["tool"], request["paths"], request["edits"])}
    return {"refusal": why_not(request["command"], request["cwd"])}


def why_not_call(tool: str, paths: Sequence[str], edits: bool) -> str:
    """The refusal of a call that is no command, or "". Only the user's policy is applied."""
    rights = WorkerRights.given_in(os.environ)
    return told_to_model(FORBIDDEN if rights and forbids_call(rights, [tool], paths, edits) else "")


def why_not_sandboxed(command: str, cwd: str) -> str:
    rights = WorkerRights.given_in(os.environ)
    return told_to_model(policy_refusal(command, rights, cwd) if rights else "")


if __name__ == "__main__":
    asker, given = dialect_named(sys.argv[1]), WorkerRights.given_in(os.environ)
    if not (asker and given):
        sys.exit("termdeck: this is only for a plan's worker")
    print(json.dumps(asker.answer(json.load(sys.stdin), partial(why_not, given))))
