"""What each release stored opens, whole. A sample is never made again or edited once released."""

import json
import shutil
import tarfile

import pytest

from termdeck import __version__
from tests.harness.machines import await_link
from tests.harness.waiting import until
from tests.releases.sample import HOME, SAMPLES, as_then, open_readme, write_programs

RELEASES = sorted(path.stem for path in SAMPLES.glob("*.json"))
SESSION_FIELDS = ("id", "name", "agent", "cwd", "project", "conversation", "closed", "tab")


def read_with_no_server(termdeck, record):
    for line, then in record["printed"].items():
        now = termdeck.json(*line.split())
        if line == "backup list":  # Opening an older database backs it up first.
            now = [backup for backup in now if backup["reason"] != "migration"]
        assert as_then(now, then) == then, line
    for name, then in record["transcripts"].items():
        now = json.loads(termdeck.run("transcript", "export", name, "--format", "json").stdout)
        assert as_then(now, then) == then
    termdeck.run("server", "status", status=1)
    token = (termdeck.paths.data / "api" / "token").read_text()
    assert termdeck.run("server", "token").stdout == token


def come_back_from_the_power_cut(termdeck, record):
    if "served" in record:
        termdeck.run("server", "start")
        await_link(termdeck, "lab", "up")
    sessions = [{name: one[name] for name in SESSION_FIELDS} for one in record["sessions"]]
    assert as_then(termdeck.call("ls", all=True), sessions) == sessions
    assert as_then(termdeck.call("tab list"), record["tabs"]) == record["tabs"]
    now = {one["id"]: one for one in termdeck.call("signals")}
    assert [as_then(now[one["id"]], one) for one in record["signals"]] == record["signals"]
    output = termdeck.screen("build", scrollback=True)
    assert "\n".join(map(str, range(1, 301))) in output and "漢字 0!" in output
    assert "it broke" in termdeck.screen("broken") and termdeck.session("broken")["exit_code"] == 3
    termdeck.see("parser", "fake: It retries")
    termdeck.see("parser", "> half a thought")
    termdeck.see("branch", "fake: The queue went on")


def find_what_came_with_0_2(termdeck, record):
    def served():
        return {line: termdeck.json(*line.split()) for line in record["served"]}

    # The agents of the comparison may still be starting.
    until(lambda: as_then(served(), record["served"]) == record["served"], served)
    assert termdeck.call("usage", days=0)["spent"]["tokens"] >= record["tokens"] > 0
    assert as_then(termdeck.call("usage")["accounts"], record["accounts"]) == record["accounts"]
    assert "epoch 42" in termdeck.screen("lab/train", scrollback=True)
    assert termdeck.session("limited")["attention"] == "limited"
    assert "I have it." in termdeck.run("transcript", "show", "taker").stdout
    assert termdeck.session("sleeper")["asleep"]
    assert termdeck.call("prompt", session="sleeper", text="SAY: Awake", wait=True) == "Awake"
    assert "Good night" in termdeck.run("transcript", "show", "sleeper").stdout
    assert "build" in termdeck.run("layout", "show", "desk").stdout
    deck = open_readme(termdeck)
    deck.see("1 seen")
    deck.close()


def finish_the_plan(termdeck, record):
    runs = [termdeck.call("plan status", run=one["id"]) for one in termdeck.call("plan list")]
    for then in (one for run in record["runs"] for one in (run, *run["steps"])):
        then["cost_usd"] = then["cost_usd"] or None  # 0.1.0 gave 0 for a cost that was unknown.
    assert as_then(runs, record["runs"]) == record["runs"]
    termdeck.call("plan approve")
    run = termdeck.call("plan watch")
    assert [(one["verified"], one["attempts"]) for one in run["steps"]] == [(True, 1), (True, 1)]
    assert (HOME / "scripts" / "calls").read_text().split() == ["first", "before", "gated"]


def diff_of(termdeck, checkpoint):
    return termdeck.run("checkpoint", "diff", checkpoint["number"]).stdout


def restore_files(termdeck, record):
    old, parser = termdeck.folder / "old.txt", termdeck.folder / "parser.py"
    assert as_then(termdeck.json("file", "trashed"), record["trash"]) == record["trash"]
    termdeck.run("file", "restore", record["trash"][0]["id"])
    assert old.read_bytes() == b"thrown away\r\n\xff"
    old.unlink()
    turns = [one for one in record["printed"]["checkpoint list"] if one["kind"] == "after-turn"]
    [number] = [one["number"] for one in turns if "+++ b/parser.py" in diff_of(termdeck, one)]
    termdeck.run("checkpoint", "undo", number, input="y\n")
    assert not parser.exists()
    termdeck.run("checkpoint", "revert", "tidy", "--files-only", input="y\n")
    assert old.read_bytes() == b"thrown away\r\n\xff" and not parser.exists()


def restore_the_backup_and_the_bundle(termdeck, record):
    termdeck.run("server", "stop", "--kill")
    termdeck.run("backup", "restore", record["printed"]["backup list"][0]["name"], input="y\n")
    then = record["printed"]["checkpoint list"]
    assert as_then(termdeck.json("checkpoint", "list"), then) == then
    for folder in (termdeck.paths.data, HOME / ".claude"):
        shutil.rmtree(folder)
    termdeck.run("bundle", "import", HOME / "parser.termdeck.zip")
    assert "It retries" in termdeck.run("transcript", "show", "parser").stdout


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_a_releases_data_opens_whole(termdeck, monkeypatch, release):
    with tarfile.open(SAMPLES / f"{release}.tar.xz") as archive:
        archive.extraction_filter = lambda member, _: member  # Exactly as it was stored.
        archive.extractall(HOME)
    record = json.loads((SAMPLES / f"{release}.json").read_text("utf-8"))
    monkeypatch.chdir(termdeck.folder)
    write_programs(termdeck)

    read_with_no_server(termdeck, record)
    come_back_from_the_power_cut(termdeck, record)
    if "served" in record:
        find_what_came_with_0_2(termdeck, record)
    finish_the_plan(termdeck, record)
    restore_files(termdeck, record)
    restore_the_backup_and_the_bundle(termdeck, record)


def test_this_release_has_a_sample():
    assert __version__ in RELEASES, "run `make sample`"
