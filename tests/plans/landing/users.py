"""A user's hooks, keys and remotes."""

import subprocess

from tests.plans.driver.running import numbered, step

ONE_STEP = numbered(step("a"))
NO_SECRET = "! git diff --cached | grep SECRET"


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def hook(plans, name, script):
    return program(plans.folder / ".git/hooks" / name, script)


def commit(plans, **files):
    for name, text in files.items():
        (plans.folder / name).write_text(text)
    plans.git("add", "--", *files)
    plans.git("commit", "-qm", "Mine", "--no-verify", "--no-gpg-sign")


def tip(plans, name="main"):
    return plans.git("rev-parse", name).strip()


def sign_with_ssh(plans, passphrase=""):
    key = plans.scripts / "key"
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", passphrase, "-f", key], check=True)
    (signers := plans.scripts / "signers").write_text(f"* {key.with_suffix('.pub').read_text()}")
    settings = {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key}
    for name, value in (settings | {"gpg.ssh.allowedSignersFile": signers}).items():
        plans.git("config", name, value)
    return key


def signatures(plans, span):
    """`G` for each good one, and `N` for none, newest first."""
    return "".join(plans.git("log", "--format=%G?", span).split())


def add_remote(plans):
    plans.git("init", "-q", "--bare", remote := plans.scripts / "remote.git")
    plans.git("remote", "add", "origin", remote)
    return remote
