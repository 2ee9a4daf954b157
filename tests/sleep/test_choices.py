"""The mode and model that an agent wakes with, from screens and logs that are written here."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.choices import MODE_HIDDEN, current_choices
from termdeck.agents.launch import Launch
from termdeck.agents.view import view_of
from termdeck.config.settings import load_settings
from termdeck.terminal.emulator import Terminal

CONVERSATION = "11111111-1111-4111-8111-111111111111"
WIDE = Launch(["claude", "--dangerously-skip-permissions", "--model=opus", "--verbose"])


@pytest.fixture
def claude(tmp_path, paths):
    def choices(footer, *contents, arguments=()):
        terminal = Terminal(60, 8, 0)
        terminal.feed(f"  ⏵⏵ bypass permissions on\r\n─────\r\n❯\r\n─────\r\n  {footer}".encode())
        log = tmp_path / ".claude" / "projects" / "shop" / f"{CONVERSATION}.jsonl"
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w") as file:
            for content in ("hello", *contents):
                record = {"type": "user" if isinstance(content, str) else "assistant"}
                record |= {"message": {"content": content}, "timestamp": str(datetime.now(UTC))}
                print(json.dumps(record, separators=(",", ":")), file=file)
        profile = replace(load_profiles(load_settings(paths))["claude"], arguments=arguments)
        launch = replace(WIDE, resume=CONVERSATION)
        return current_choices(profile, launch, view_of(terminal), {"HOME": str(tmp_path)}, 0)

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
