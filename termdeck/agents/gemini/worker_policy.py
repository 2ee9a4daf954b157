"""A policy for one launch, which makes Gemini CLI ask about what it would allow unasked.

Its first matching rule decides, and a rule that asks would also outrank the user's own denials.
So those rules are stated again, in their order, with a question in place of each `allow`.
"""

import os
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import tomlkit

from termdeck.agents.gemini.projects import gemini_folder
from termdeck.agents.guard.policy import forbidden_tools
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.logs.fields import Json, count, mapping, mappings, string, strings, text_in
from termdeck.agents.trusted_folders import commented_json
from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file

SHELL, READING, EDITING = "run_shell_command", "read_file", ("write_file", "replace")
_JUDGED = (SHELL, READING, *EDITING)
_NOT_ASKED_ABOUT = "invoke_agent"
"""A subagent's requests do not come over ACP."""
_SYSTEM = Path(
    "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
)
_PATTERNS = ("argsPattern", "commandPrefix", "commandRegex")
_HIGHEST = 999


def with_policy(command: Sequence[str], rights: WorkerRights, env: Mapping[str, str]) -> list[str]:
    """Writes the policy. Raises TermdeckError if an administrator's would outrank it."""
    home, layers = gemini_folder(env), _settings(env, Path(rights.workspace))
    admins = _given(command, "--admin-policy") or _joined(layers, "adminPolicyPaths")
    if rights.forbidden or rights.policies or rights.mode == "read-only":
        _refuse_if_outranked([_SYSTEM / "policies", *admins])
    given = _given(command, "--policy")
    places = given or _joined(layers, "policyPaths") or [str(home / "policies")]
    own = [*_rules_in(places), *_rules_of_settings(layers, _given(command, "--allowed-tools"))]
    extensions = _rules_in(sorted(home.glob("extensions/*/policies")))
    theirs = [*_in_order(own), *_in_order(one for one in extensions if not _allows(one))]
    rules = [*_denials(rights), *_asking([*theirs, {"toolName": "*", "decision": "allow"}])]
    file = Path(rights.folder, "gemini-policy.toml")
    text = tomlkit.dumps({"rule": [{**rule, "priority": _HIGHEST} for rule in rules]})
    replace_file(file, text.encode())
    if "," in str(file):
        raise TermdeckError(f"Gemini CLI cannot load a policy from a path with a comma: {file}")
    # The option takes the place of the user's own places, so those are named again.
    added = [f"--policy={place}" for place in (file, *([] if given else places))]
    # Of rules with one priority, the first to be loaded decides.
    first = next((n for n, one in enumerate(command) if one.startswith("--policy")), len(command))
    return [*command[:first], *added, *command[first:]]


def _denials(rights: WorkerRights) -> Iterator[Json]:
    unwanted = EDITING if rights.mode == "read-only" else ()
    for tool in (_NOT_ASKED_ABOUT, *unwanted, *forbidden_tools(rights)):
        served = re.fullmatch("mcp__(.+?)__(.+)", tool)
        named = {"mcpName": served[1], "toolName": served[2]} if served else {"toolName": tool}
        yield {**named, "decision": "deny"}


def _asking(rules: Iterable[Json]) -> Iterator[Json]:
    for rule in rules:
        names = strings(rule.get("toolName")) or [string(rule.get("toolName"))]
        for tool in _JUDGED if "mcpName" not in rule else ():
            # The guard would let a reading through that the user wants to be asked about.
            denied = rule.get("decision") == "deny" or (tool == READING and not _allows(rule))
            # Only a pattern keeps it from running what it takes for safe.
            pattern = {} if denied or any(map(rule.get, _PATTERNS)) else {"argsPattern": "."}
            is_for_commands = "commandPrefix" in rule or "commandRegex" in rule
            if {tool, "*"} & {*names} and (tool == SHELL or not is_for_commands):
                decision = "deny" if denied else "ask_user"
                yield {**rule, **pattern, "toolName": tool, "decision": decision}


def _rules_of_settings(layers: Sequence[Json], allowed: Sequence[str]) -> Iterator[Json]:
    """The rules that Gemini CLI makes of `tools`, with the priorities that it gives them."""
    tools = [mapping(layer.get("tools")) for layer in layers]
    last = {key: value for layer in tools for key, value in layer.items()}
    for name in _joined(tools, "exclude"):
        yield {"toolName": name, "decision": "deny", "priority": 400}
    for name in strings(last.get("confirmationRequired")):
        yield {"toolName": name, "decision": "ask_user", "priority": 350}
    named = [_allowance(one, 300) for one in allowed or strings(last.get("allowed"))]
    yield from named
    if any("commandPrefix" in rule for rule in named):
        yield {"toolName": SHELL, "decision": "deny", "priority": 290}
    if "core" in last:
        yield from (_allowance(one, 250) for one in strings(last["core"]))
        yield {"toolName": "*", "decision": "deny", "priority": 240}


def _allowance(entry: str, priority: int) -> Json:
    name, _, start = entry.removesuffix(")").partition("(")
    name = SHELL if name == "ShellTool" else name
    narrowed = {"commandPrefix": start} if start and name == SHELL else {}
    return {"toolName": name, "decision": "allow", "priority": priority, **narrowed}


def _refuse_if_outranked(places: Iterable[str | Path]) -> None:
    for place in places:
        if any(_asking(filter(_allows, _rules_in([place])))):
            raise TermdeckError(
                f"the admin policy in {place} lets Gemini CLI act unasked, so this worker's rights "
                "would not hold; choose another agent"
            )


def _rules_in(places: Iterable[str | Path]) -> Iterator[Json]:
    for place in (Path(os.path.expanduser(one)) for one in places):
        for file in sorted(place.glob("*.toml")) if place.is_dir() else [place]:
            with suppress(tomllib.TOMLDecodeError):  # Gemini CLI passes over such a file too.
                yield from mappings(tomllib.loads(text_in(file)).get("rule"))


def _in_order(rules: Iterable[Json]) -> list[Json]:
    return sorted(rules, key=lambda rule: -count(rule.get("priority")))


def _allows(rule: Json) -> bool:
    return rule.get("decision") == "allow"


def _settings(env: Mapping[str, str], workspace: Path) -> list[Json]:
    """The weakest comes first."""
    system = Path(env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or _SYSTEM / "settings.json")
    defaults = env.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.parent / "system-defaults.json"
    own = (folder / "settings.json" for folder in (gemini_folder(env), workspace / ".gemini"))
    return [commented_json(file) for file in (Path(defaults), *own, system)]


def _joined(layers: Iterable[Json], key: str) -> list[str]:
    return [*dict.fromkeys(one for layer in layers for one in strings(layer.get(key)))]


def _given(command: Sequence[str], option: str) -> list[str]:
    values = (
        word if before == option else word.removeprefix(f"{option}=")
        for before, word in zip(["", *command], command, strict=False)
        if before == option or word.startswith(f"{option}=")
    )
    return [one.strip() for value in values for one in value.split(",")]
