"""Whether programs in panes can reach a Mac's keychain, where agents keep their logins.

A process has the security context of whoever started it, and every pane's comes from the keeper.
"""

import os
import shutil
from collections.abc import Iterator, Mapping

import psutil

from termdeck.admin.doctor.finding import Finding
from termdeck.core.locks import is_locked, noted_holder
from termdeck.core.paths import Paths
from termdeck.core.ssh import came_over_ssh

_CURE = (
    "run `security unlock-keychain` in a pane; or, at the Mac itself, `termdeck server stop --kill`"
    " (it ends every program) and then `termdeck service install`"
)


def check_keychain(paths: Paths, env: Mapping[str, str]) -> Iterator[Finding]:
    """Nothing on a system that has no keychain."""
    if not shutil.which("security", path=env.get("PATH", os.defpath)):
        return
    if not (os.access(paths.keeper_lock, os.W_OK) and is_locked(paths.keeper_lock)):
        if came_over_ssh(env):
            cure = "start termdeck at the Mac itself first, or `termdeck service install` there"
            yield Finding("keychain", "note", "a keeper started over ssh will not reach it", cure)
    elif not (started_with := _keepers_environment(paths)):
        yield Finding("keychain", "note", "cannot tell whether the keeper was started over ssh")
    elif came_over_ssh(started_with):
        detail = (
            "the keeper was started over ssh and cannot reach the keychain, so agents may say that"
            " they are not logged in, and be refused Documents, Desktop and Downloads"
        )
        yield Finding("keychain", "warn", detail, _CURE)
    else:
        yield Finding("keychain", "ok", "the keeper was not started over ssh")


def _keepers_environment(paths: Paths) -> Mapping[str, str]:
    pid = noted_holder(paths.keeper_lock)[0]
    try:
        return psutil.Process(pid).environ() if pid > 0 else {}
    except (psutil.Error, OSError):
        return {}
