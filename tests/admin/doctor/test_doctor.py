import json
import os
import shutil
import subprocess

import pytest

from termdeck.admin.doctor import programs
from termdeck.admin.doctor.updates import check_updates
from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from tests.deck.offline import run_here


@pytest.fixture
def only_git(tmp_path, termdeck):
    """An environment, and a config, in which no real agent can be found."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    for name, script in {"claude": "echo 9.8.7", "codex": "echo broken; exit 3"}.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    absent = built_in_tables().keys() - {"claude", "codex", "ralph", "shell"}
    termdeck.configure("".join(f"agents.{name}.program = '/absent/{name}'\n" for name in absent))
    return {"PATH": str(folder), "LC_ALL": "C.UTF-8"}


@pytest.mark.parametrize(
    ("version_run", "status"), [("9.8.7", "ok"), ("9.10", "ok"), ("9.8", "note")]
)
def test_an_agent_newer_than_the_one_run_is_noted(termdeck, only_git, version_run, status):
    with termdeck.paths.config_file.open("a") as config:
        config.write(f"agents.claude.version_run = '{version_run}'")
    [found] = (one for one in run_here(termdeck, "doctor", only_git) if "claude" in one["check"])
    assert (found["status"], "newer than" in found["detail"]) == (status, status == "note")


@pytest.mark.parametrize(
    ("script", "seconds", "status", "cure"),
    [
        ("#!/bin/sh\nexit 2", 20, "note", "no such option"),
        ("#!/bin/sh\nexec sleep 60", 0.05, "warn", "busy"),
        ("#!/absent/sh", 20, "warn", "repair it"),
    ],
)
def test_the_cure_fits_why_an_agent_tells_no_version(
    tmp_path, monkeypatch, script, seconds, status, cure
):
    monkeypatch.setattr(programs, "_VERSION_SECONDS", seconds)
    program = tmp_path / "mine"
    program.write_text(script + "\n")
    program.chmod(0o755)
    profile = Profiles({"mine": {"program": str(program)}})["mine"]
    [found] = programs.check_agents([profile], {"PATH": os.defpath})
    assert found.status == status and cure in found.cure


@pytest.mark.slow
def test_each_failure_has_a_cure_and_nothing_is_started(termdeck, only_git, tmp_path):
    found = {one["check"]: one for one in run_here(termdeck, "doctor", only_git)}
    assert "9.8.7" in found["agent claude"]["detail"]
    assert [found[f"agent {name}"]["status"] for name in ("codex", "opencode")] == ["warn", "note"]
    assert "updates" not in found
    assert termdeck.processes() == []

    termdeck.call("ls")
    assert "answers on" in termdeck.run("doctor", env=only_git).stdout
    backup = os.path.basename(run_here(termdeck, "backup create"))
    termdeck.run("server", "stop")
    termdeck.paths.database.write_text("nonsense" * 999)
    (tmp_path / "bin/git").unlink()
    findings = termdeck.json("doctor", env=only_git | {"TERM": "dumb"}, status=1)
    found = {one["check"]: one for one in findings}
    assert {one["check"] for one in findings if one["status"] == "fail"} == {"git", "database"}
    assert found["terminal"]["status"] == "warn"
    assert backup in found["database"]["cure"]
    assert all(one["cure"] for one in findings if one["status"] != "ok")


def test_each_store_has_its_size_and_its_cap(termdeck, only_git):
    (termdeck.paths.checkpoints / "one").mkdir(parents=True)
    (termdeck.paths.checkpoints / "one" / "pack").write_bytes(bytes(3 << 19))
    found = {one["check"]: one for one in run_here(termdeck, "doctor", only_git)}
    assert found["transcripts"]["detail"] == "0 MB of 2,048 MB"
    assert found["checkpoints"]["detail"].startswith("1.5 MB of ")
    capped = only_git | {"TERMDECK_CFG_CHECKPOINTS_STORE_MEGABYTES": "1"}
    found = {one["check"]: one for one in run_here(termdeck, "doctor", capped)}
    assert found["checkpoints"]["status"] == "note"
    assert "checkpoints.store_megabytes" in found["checkpoints"]["cure"]


def test_a_bad_config_is_a_finding(termdeck, only_git):
    termdeck.configure("colour = ")
    findings = run_here(termdeck, "doctor", only_git)
    assert [one["check"] for one in findings if one["status"] == "fail"] == ["config"]


def test_the_tags_are_asked_for_at_most_daily(paths, tmp_path, monkeypatch):
    def git(*words):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *who, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init")
    git("commit", "--allow-empty", "-m", "Begin")
    for tag in ("v0.0.1", "v99.9.0", "v99.10.0", "v100.0.0rc1"):
        git("tag", tag)
    installed = tmp_path / "site" / "termdeck-0.dist-info"
    installed.mkdir(parents=True)
    origin = {"url": tmp_path.as_uri(), "vcs_info": {"vcs": "git"}}
    (installed / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(installed.parent)

    assert "99.10.0 is out" in check_updates(paths, os.environ).detail
    git("tag", "v101.0")
    assert "99.10.0 is out" in check_updates(paths, os.environ).detail
    noted = paths.state / "updates.json"
    noted.write_text(json.dumps(json.loads(noted.read_text()) | {"asked_at": 0}))
    assert "101.0 is out" in check_updates(paths, os.environ).detail
    noted.unlink()
    shutil.rmtree(tmp_path / ".git")
    assert check_updates(paths, os.environ).status == "warn"
