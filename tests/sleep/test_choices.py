"""The mode and model that an agent wakes with, from screens and logs that are written here."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.choices import MODE_HIDDEN, Running, current_choices
from termdeck.agents.launch import Launch
from termdeck.agents.profile import PermissionMode
from termdeck.agents.view import view_of
from termdeck.config.settings import load_settings
from termdeck.terminal.emulator import Terminal

CONVERSATION = "11111111-1111-4111-8111-111111111111"
WIDE = Launch(["claude", "--dangerously-skip-permissions", "--model=opus", "--verbose"])


@pytest.fixture
def claude(tmp_path, paths):
    def choices(footer, *contents, wrapper=(), **changes):
        terminal = Terminal(60, 8, 0)
        terminal.feed(f"  ⏵⏵ bypass permissions on\r\n─────\r\n❯\r\n─────\r\n  {footer}".encode())
        log = tmp_path / ".claude" / "projects" / "shop" / f"{CONVERSATION}.jsonl"
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w") as file:
            for content in ("hello", *contents):
                record = {"type": "user" if isinstance(content, str) else "assistant"}
                record |= {"message": {"content": content}, "timestamp": str(datetime.now(UTC))}
                print(json.dumps(record, separators=(",", ":")), file=file)
        profile = replace(load_profiles(load_settings(paths))["claude"], **changes)
        launch = replace(WIDE, resume=CONVERSATION)
        home, running = {"HOME": str(tmp_path)}, Running([[*WIDE.command, *wrapper]])
        return current_choices(profile, launch, view_of(terminal), home, 0, running)

    return choices


def call(name, **given):
    return [{"type": "tool_use", "name": name, "input": given}]


def test_a_narrowed_mode_replaces_the_users_own_flag(claude):
    launch = claude("⏸ plan mode on").applied_to(WIDE)
    assert (launch.permission, launch.command) == ("read-only", ["claude", *WIDE.command[2:]])
    assert claude("⏵⏵ auto mode on").applied_to(WIDE).command[-2:] == ["--permission-mode", "auto"]


def test_a_mode_that_is_not_shown_or_that_the_config_would_widen_keeps_it_awake(claude):
    assert claude("Press Ctrl-C again to exit").obstacle == MODE_HIDDEN
    assert "would undo" in claude("⏸ plan mode on", arguments=WIDE.command[1:2]).obstacle
    assert not claude("⏸ plan mode on", arguments=("--permission-mode=plan", "-d")).obstacle


def test_a_wrappers_flag_keeps_it_awake_unless_it_agrees_with_the_mode(claude):
    for flag in ("--dangerously-skip-permissions", "--permission-mode acceptEdits"):
        assert (
            f"`{flag}`, which its wrapper"
            in claude("⏸ plan mode on", wrapper=flag.split()).obstacle
        )
    assert not claude(
        "⏵⏵ accept edits on", wrapper=["--permission-mode=acceptEdits", "-d"]
    ).obstacle
    assert not claude("⏵⏵ bypass permissions on", wrapper=WIDE.command[1:2]).obstacle


@pytest.mark.parametrize("own", [False, True])
def test_a_variable_that_only_the_wrapper_sets_keeps_it_awake(paths, own):
    terminal, allowing = Terminal(60, 8, 0), {"COPILOT_ALLOW_ALL": "true"}
    terminal.feed("─────\r\n Interactive · Manual".encode())
    profile = load_profiles(load_settings(paths))["copilot"]
    running = Running([], allowing.items(), allowing if own else {})
    chosen = current_choices(profile, Launch(), view_of(terminal), {}, 0, running)
    assert chosen.permission == "ask" if own else "which its wrapper sets" in chosen.obstacle


def test_it_does_not_wake_into_a_mode_to_which_the_config_gives_more(claude):
    generous = PermissionMode(("--permission-mode", "acceptEdits", "--allowedTools", "Bash"))
    said = claude("⏵⏵ accept edits on", permissions={"edits": generous}).obstacle
    assert said.startswith("`agents.claude.permissions.edits`")


@pytest.mark.parametrize(
    ("replied", "picked", "sleeps"),
    [("GPT 5", "GPT 5", True), ("GPT 5", "GPT 5 Mini", False), (None, "GPT 5", False)],
)
def test_opencode_sleeps_only_with_the_model_of_its_last_reply(paths, replied, picked, sleeps):
    terminal = Terminal(60, 8, 0)
    reply = f"   ▣  Build · {replied} · 1.2s" if replied else ""
    terminal.feed(f"{reply}\r\n  ┃  Build · {picked} \x1b[90mOpenAI\r\n  ╹▀▀".encode())
    profile = load_profiles(load_settings(paths))["opencode"]
    obstacle = current_choices(profile, Launch(), view_of(terminal), {}, 0, Running()).obstacle
    assert not obstacle if sleeps else "would be forgotten" in obstacle


def test_a_model_from_the_picker_is_known_once_it_has_replied(claude):
    picked = (
        "<command-name>/model</command-name><command-args></command-args>",
        "<local-command-stdout>Set model to Haiku</local-command-stdout>",
    )
    assert "has not replied" in claude("⏸ manual mode on", *picked).obstacle
    launch = claude("⏸ manual mode on", *picked, []).applied_to(replace(WIDE, model="opus"))
    assert (launch.model, launch.command) == (None, ["claude", "--verbose"])


def test_a_timer_keeps_it_awake_until_it_is_deleted(claude):
    footer = "⏸ manual mode on"
    assert "scheduled" in claude(footer, call("CronCreate")).obstacle
    assert "scheduled" in claude(footer, call("ScheduleWakeup", delaySeconds=600)).obstacle
    assert not claude(footer, call("CronCreate"), call("CronDelete")).obstacle
