import pytest

from termdeck.agents.readiness import check_mode_holds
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
