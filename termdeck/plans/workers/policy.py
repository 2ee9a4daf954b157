"""Turn the user's policy into the rights that a worker is given at its start."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from termdeck.agents.logs.fields import Json
from termdeck.config.policy.patterns import in_project
from termdeck.config.sections.policy import Rule


def allowed_by_policy(rules: Sequence[Rule], agent: str, *places: str) -> Iterator[str]:
    """The commands that the policy surely allows, to grant to a headless agent at its start."""
    for rule in _command_rules(rules, agent, places):
        if rule.decision != "allow":
            return
        if _is_for_shell(rule):
            yield from rule.command


def forbidden_by_policy(rules: Sequence[Rule], agent: str, *places: str) -> Iterator[str]:
    """The commands that the policy names in order to deny them, or to have them asked about."""
    for rule in _command_rules(rules, agent, places):
        if rule.decision != "allow" and _is_for_shell(rule):
            yield from rule.command


def rules_for_guard(rules: Sequence[Rule], agent: str, *places: str) -> list[Json]:
    """The rules that refuse a file or deny a whole tool, and the `allow` rules before them."""
    kept = [
        rule
        for rule in _own_rules(rules, agent, places)
        if rule.decision == "allow"
        or rule.path
        or (rule.decision == "deny" and rule.tool and not rule.command)
    ]
    while kept and kept[-1].decision == "allow":
        kept.pop()
    return [asdict(rule) for rule in kept]


def _command_rules(rules: Sequence[Rule], agent: str, places: Sequence[str]) -> Iterator[Rule]:
    return (rule for rule in _own_rules(rules, agent, places) if not rule.path)


def _own_rules(rules: Sequence[Rule], agent: str, places: Sequence[str]) -> Iterator[Rule]:
    for rule in rules:
        mine = not rule.agent or agent in map(str.lower, rule.agent)
        if mine and in_project(rule, places):
            yield rule


def _is_for_shell(rule: Rule) -> bool:
    return not rule.tool or "shell" in map(str.lower, rule.tool)
