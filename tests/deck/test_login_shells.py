import os
import shutil
from pathlib import Path

import pytest

from tests.harness.waiting import until


@pytest.mark.parametrize(("shell", "profile"), [("bash", ".bash_profile"), ("zsh", ".zprofile")])
def test_a_shell_pane_reads_the_login_profile_and_closes_as_a_shell(termdeck, shell, profile):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    home = Path(os.environ["HOME"])
    (home / ".zshrc").touch()
    (home / profile).write_text("echo read-the-profile\n")
    termdeck.configure(f'shell = "{shell}"')
    session = termdeck.new()
    termdeck.see(session, "read-the-profile")
    termdeck.call("send", session=session, text="exit 0", enter=True)
    until(lambda: not termdeck.call("ls"))


def test_bash_gets_back_the_callers_folders_that_a_profile_drops(termdeck):
    Path(os.environ["HOME"], ".bash_profile").write_text("PATH=/profiles:/bin\n")
    env = {"SHELL": shutil.which("bash"), "PATH": "/my tools:/bin:/usr/bin"}
    session = termdeck.run("new", env=env).stdout.strip()
    termdeck.call("send", session=session, text='echo "[$PATH]"', enter=True)
    termdeck.see(session, "[/my tools:/usr/bin:/profiles:/bin]")


@pytest.mark.parametrize(
    ("name", "config", "command", "given"),
    [
        ("fish", "", (), "[-l]"),
        ("fish", "login_shell = false", (), "[]"),
        ("fish", "", ("-i",), "[-i]"),
        ("elvish", "", (), "[]"),
    ],
)
def test_the_flag_goes_only_where_it_fits(termdeck, tmp_path, name, config, command, given):
    (shell := tmp_path / name).write_text('#!/bin/sh\necho "[$*]"; cat')
    shell.chmod(0o755)
    termdeck.configure(f'shell = "{shell}"\n{config}')
    termdeck.see(termdeck.new(*command), given)
