import pytest

from termdeck.agents.launch import Launch, invocation
from termdeck.agents.readiness import check_mode_holds
from termdeck.agents.rerun_command import lasting_command
from termdeck.core.errors import UsageError
from tests.agents.conformance.suite import PROFILES


def test_a_mode_that_its_settings_would_widen_is_refused(log):
    profile, settings = PROFILES["copilot"], log.home / "settings.json"
    settings.write_text('{"defaultPermissionMode": "manual"}')
    check_mode_holds(profile, "ask", log.env)
    settings.write_text('{\n  "defaultPermissionMode": "allow-all"\n}')
    for mode in (None, "default", "read-only", "full"):
        check_mode_holds(profile, mode, log.env)
    for mode in ("ask", "edits"):
        with pytest.raises(UsageError, match=f"cannot be held to `{mode}` while {settings} has"):
            check_mode_holds(profile, mode, log.env)


@pytest.mark.parametrize(("prompt", "is_argument"), [("--now", True), (" !rm a", False)])
def test_a_first_prompt_that_it_could_take_for_a_command_is_typed(prompt, is_argument):
    command = invocation(PROFILES["copilot"], Launch(prompt=prompt), "sh").command
    assert (f"--interactive={prompt}" in command) == is_argument


def test_the_users_own_first_prompt_is_not_run_again():
    command = ["copilot", "-i", "deploy it", "--no-color"]
    kept = lasting_command(PROFILES["copilot"], command, "", lambda _: False, keep_history=False)
    assert kept == ["copilot", "--no-color"]
