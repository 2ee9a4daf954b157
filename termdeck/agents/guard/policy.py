"""What the user's policy keeps from a worker: files, and whole tools. It blocks."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from termdeck.agents.headless.base import WorkerRights
from termdeck.config.policy.patterns import is_inside, path_matches
from termdeck.config.policy.rules import PolicyQuestion, judge, judge_words
from termdeck.config.sections.policy import Rule

FORBIDDEN = "the user's policy does not allow it"
_OTHERWISE = Rule("allow")
_KINDS = ("shell", "edit")


def forbids_call(
    rights: WorkerRights, tools: Sequence[str], paths: Sequence[str] = (), edits: bool = False
) -> bool:
    """`tools` are the names that the agent may have for the call."""
    call = PolicyQuestion("", rights.workspace, paths=tuple(paths), edits=edits)
    return any(
        judge(rules, replace(call, tool=tool)).decision != "allow"
        for rules in _policies(rights)
        for tool in tools
    )


def forbids_words(rights: WorkerRights, words: Sequence[str], cwd: str) -> bool:
    """Whether the policy refuses a command. `words` include the files that it redirects."""
    call = PolicyQuestion("", rights.workspace, command=words[0])
    return any(
        judge_words(rules, call, tuple(words), cwd).decision != "allow"
        for rules in _policies(rights)
    )


def forbidden_tools(rights: WorkerRights) -> list[str]:
    """The tools that a rule denies whatever their arguments, by the agent's own names."""
    named = (tool for rule in _refusing(rights) if not rule.path for tool in rule.tool)
    own = dict.fromkeys(tool for tool in named if tool.lower() not in _KINDS)
    return [tool for tool in own if forbids_call(rights, [tool])]


def guarded_paths(rights: WorkerRights) -> list[str]:
    """The patterns of the files that a rule may refuse."""
    return [*dict.fromkeys(path for rule in _refusing(rights) for path in rule.path)]


def is_guarded(rights: WorkerRights, path: str) -> bool:
    """Whether it is in the workspace, and among `guarded_paths`."""
    real, top = os.path.realpath(os.path.join(rights.workspace, path)), rights.workspace
    guarded = any(path_matches(pattern, real, top) for pattern in guarded_paths(rights))
    return guarded and is_inside(real, os.path.realpath(top))


def _refusing(rights: WorkerRights) -> Iterator[Rule]:
    return (rule for rules in _policies(rights) for rule in rules if rule.decision != "allow")


def _policies(rights: WorkerRights) -> Iterator[list[Rule]]:
    for tables in rights.policies if rights.mode != "full" else ():
        rules = (
            Rule(one["decision"], **{key: tuple(one[key]) for key in ("tool", "command", "path")})
            for one in tables
        )
        yield [*rules, _OTHERWISE]
