"""What the rules make of one request. It follows links on disk, so call it from a thread."""

import os
import re
from collections.abc import Sequence

from termdeck.config.policy.patterns import (
    command_allows,
    command_refuses,
    in_project,
    path_matches,
)
from termdeck.config.sections.policy import Decision, Rule
from termdeck.core.dataclass import dataclass
from termdeck.core.shell import UnreadableCommand, Words, simple_commands


@dataclass(frozen=True)
class PolicyQuestion:
    agent: str
    folder: str
    tool: str = ""
    command: str = ""
    paths: tuple[str, ...] = ()
    edits: bool = False
    complete: bool = True
    main_folder: str = ""
    """What `folder` stands for in its project's main checkout, where it is in a worktree."""
    mcp_tool: str = ""


@dataclass(frozen=True)
class PolicyRuling:
    decision: Decision
    reason: str
    rules: tuple[int, ...] = ()
    """The numbers of the rules that decided, from 1."""


Numbered = Sequence[tuple[int, Rule]]


def judge(rules: Sequence[Rule], request: PolicyQuestion) -> PolicyRuling:
    """Each command of a chain, and each file, is judged alone. The strictest verdict stands."""
    if not (request.tool or request.command or request.paths):
        return PolicyRuling("ask", "it names no tool, command or file")
    fitting = [(number, rule) for number, rule in enumerate(rules, 1) if _fits(rule, request)]
    verdicts = _judge_command(fitting, request.command, request.folder) if request.command else []
    verdicts += [_judge_path(fitting, path, request.folder) for path in request.paths]
    if not verdicts:
        verdicts = [_first([(n, r) for n, r in fitting if not r.command + r.path], request.tool)]
    for decision in ("deny", "ask"):
        if verdict := next((one for one in verdicts if one.decision == decision), None):
            return verdict
    if not request.complete:
        return PolicyRuling("ask", "its text may be incomplete")
    numbers = tuple(sorted({number for verdict in verdicts for number in verdict.rules}))
    return PolicyRuling("allow", "; ".join(verdict.reason for verdict in verdicts), numbers)


def judge_words(
    rules: Sequence[Rule], request: PolicyQuestion, words: Words, cwd: str
) -> PolicyRuling:
    """For one command that has been read already, and that runs in `cwd`."""
    paths = _possible_paths(words, [cwd])
    covering = [
        (number, rule)
        for number, rule in enumerate(rules, 1)
        if _fits(rule, request) and _covers(rule, words, paths, request.folder)
    ]
    return _first(covering, " ".join(words))


def _fits(rule: Rule, request: PolicyQuestion) -> bool:
    folders = [os.path.realpath(one) for one in (request.folder, request.main_folder) if one]
    return (
        (not rule.agent or request.agent in map(str.lower, rule.agent))
        and _fits_tool(rule, request)
        and in_project(rule, folders)
    )


def _fits_tool(rule: Rule, request: PolicyQuestion) -> bool:
    named = {tool.lower() for tool in rule.tool}
    tools = {request.tool.lower(), request.mcp_tool.lower()} - {""}
    if rule.decision == "allow" and request.mcp_tool:
        # Its `path` may be in another repository, or be only one of its targets.
        return not named.isdisjoint(tools) or not (named or rule.path)
    tools |= {name for name, fits in (("shell", request.command), ("edit", request.edits)) if fits}
    return not named or not named.isdisjoint(tools)


def _judge_command(rules: Numbered, command: str, folder: str) -> list[PolicyRuling]:
    try:
        commands = simple_commands(command)
    except UnreadableCommand as error:
        rules = [(number, rule) for number, rule in rules if not rule.path]
        if rules and not rules[0][1].command and rules[0][1].decision == "deny":
            return [_first(rules, command)]
        return [PolicyRuling("ask", f"it holds {error}")]
    verdicts, folders = [], [folder]
    for words in commands:
        paths = _possible_paths(words, folders)
        covering = [(n, rule) for n, rule in rules if _covers(rule, words, paths, folder)]
        verdicts.append(_first(covering, " ".join(words)))
        if words[0] in ("cd", "pushd"):
            folders += [os.path.join(folders[-1], word) for word in words[1:][-1:]]
    return verdicts


def _possible_paths(words: Words, folders: Sequence[str]) -> list[str]:
    """Any argument may be a file, and so may the end of one, as in `--file=x` or `HEAD:x`."""
    names = {name for word in words[1:] for name in (word, re.split("[=:@]", word)[-1]) if name}
    return [os.path.join(folder, name) for folder in folders for name in names]


def _covers(rule: Rule, words: Words, paths: Sequence[str], folder: str) -> bool:
    if rule.path:
        # A file that may not be read must not get out through `cat`. Naming one allows nothing.
        refusing = rule.decision != "allow" and not rule.command
        return refusing and any(_covers_path(rule, path, folder) for path in paths)
    matches = command_allows if rule.decision == "allow" else command_refuses
    return not rule.command or any(matches(pattern, words) for pattern in rule.command)


def _covers_path(rule: Rule, path: str, folder: str) -> bool:
    """Only where a link really leads can be allowed, while either name can be refused."""
    real, refusing = os.path.realpath(path), rule.decision != "allow"
    names = [real, os.path.normpath(path)] if refusing else [real]
    return not rule.path or any(
        path_matches(pattern, name, folder, refusing) for pattern in rule.path for name in names
    )


def _judge_path(rules: Numbered, path: str, folder: str) -> PolicyRuling:
    try:
        named = os.path.join(folder, os.path.expanduser(path))
        os.path.realpath(named)
    except ValueError:
        return PolicyRuling("ask", "it names a file with a character that no file name has")
    covering = [(n, r) for n, r in rules if not r.command and _covers_path(r, named, folder)]
    return _first(covering, path)


def _first(matching: Numbered, subject: str) -> PolicyRuling:
    if not matching:
        return PolicyRuling("ask", f"no rule matches `{subject}`")
    number, rule = matching[0]
    return PolicyRuling(rule.decision, f"rule {number} matches `{subject}`", (number,))
