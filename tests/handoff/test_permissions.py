import shlex
from dataclasses import replace

import pytest

from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from termdeck.agents.profile import PermissionMode, Profile
from termdeck.core.permissions import MODES
from termdeck.core.session import SessionRecord
from termdeck.handoff.permissions import mode_held, mode_within

PROFILES = Profiles(built_in_tables())


def record(agent, permission=None, command="", **env):
    made = SessionRecord("1", "one", agent, "/", 0, 80, 24, permission=permission, env=env)
    return replace(made, command=shlex.split(command))


@pytest.mark.parametrize("agent", [name for name in PROFILES if PROFILES[name].program])
def test_each_mode_is_known_whether_it_was_chosen_or_typed(agent):
    profile = PROFILES[agent]
    assert mode_held(profile, record(agent)) == "ask"
    for name in profile.permissions.keys() & MODES:
        assert mode_held(profile, record(agent, name)) == name
        mode = profile.permissions[name]
        typed = record(agent, None, shlex.join([agent, *mode.arguments]), **mode.env)
        held = mode_held(profile, typed)
        assert held in (name, "ask") and MODES.index(held) <= MODES.index(name)


@pytest.mark.parametrize(
    ("agent", "permission", "command", "held"),
    [
        ("claude", "full", "--disallowedTools Bash", "ask"),
        ("claude", "full", "--permission-mode=plan", "read-only"),
        ("claude", "edits", "claude --model opus", "edits"),
        ("claude", None, "claude --permission-mode acceptEdits --continue", "edits"),
        ("codex", "edits", "-s read-only", "ask"),
        ("codex", None, "codex --ask-for-approval never --sandbox read-only", "read-only"),
        ("codex", None, "codex --no-daemon -s workspace-write -a on-request -m x", "edits"),
    ],
)
def test_the_users_own_arguments_count(agent, permission, command, held):
    assert mode_held(PROFILES[agent], record(agent, permission, command)) == held


def test_so_do_the_config_the_environment_and_a_key():
    claude = PROFILES["claude"]
    careful = replace(claude, arguments=("--disallowedTools", "Bash"))
    assert mode_held(careful, record("claude", "full")) == "ask"
    denying = record("opencode", OPENCODE_PERMISSION='{"edit":"deny"}')
    assert mode_held(PROFILES["opencode"], denying) == "read-only"
    assert mode_held(claude, record("claude", "edits"), "  ⏸ plan mode on") == "read-only"
    assert mode_held(claude, record("claude", "ask"), "  ⏵⏵ accept edits on") == "ask"


def test_a_missing_mode_gives_a_narrower_one_or_none():
    def having(*names):
        return Profile("other", permissions=dict.fromkeys(names, PermissionMode()))

    assert mode_within(having("ask", "full"), "edits", having()) == "ask"
    assert mode_within(having("read-only", "full"), "edits", having()) is None
    assert mode_within(having("ask", "full"), "read-only", having()) is None
    assert mode_within(having(), "full", having()) is None


def test_a_mode_of_the_same_name_that_runs_commands_is_wider():
    claude, codex = PROFILES["claude"], PROFILES["codex"]
    assert mode_within(codex, "edits", claude) == "ask"
    assert mode_within(claude, "edits", codex) == "edits"
    assert mode_within(codex, "edits", replace(codex, name="other-account")) == "edits"


def test_an_ask_that_lets_some_edits_through_is_wider():
    claude, aider = PROFILES["claude"], PROFILES["aider"]
    assert mode_within(aider, "ask", claude) is None
    assert mode_within(aider, "edits", claude) == "edits"
    assert mode_within(claude, "ask", aider) == "ask"
    assert mode_within(aider, "ask", replace(aider, name="other-account")) == "ask"
