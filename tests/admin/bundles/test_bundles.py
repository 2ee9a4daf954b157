import json
import os
import shutil
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from termdeck.admin.bundles import reading
from termdeck.admin.bundles.packing import Packer
from termdeck.agents.catalogue import load_profiles
from termdeck.agents.logs.formats import LOG_FORMATS
from termdeck.commands.context import Context
from termdeck.commands.handlers.bundles import bundle_import
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.agents.logs.homes import Home, compress, outline
from tests.deck.offline import run_here
from tests.harness.agents import install_fake, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import ask, prompts_of

ID = "01a2ab2a-9e8a-7140-b3c6-11f0324c8fb2"
DATA = Path(__file__).parents[2] / "data" / "transcripts"


def move_house(termdeck, monkeypatch, home):
    """From here on, the test is on another machine, as far as termdeck can tell."""
    termdeck.clean_up()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    termdeck.paths, termdeck.folder = Paths(), home / "my code.v2"
    termdeck.folder.mkdir(parents=True)


@pytest.mark.slow
def test_a_session_resumes_under_another_home_and_path(termdeck, tmp_path, monkeypatch):
    install_fake(termdeck)
    monkeypatch.setenv("SHOP_COLOUR", "stays-behind")
    session = start_agent(termdeck, "fake", name="parser", model="small")
    ask(termdeck, session, "SAY: before the move")
    conversation = termdeck.session(session)["conversation"]
    file = termdeck.run("bundle", "export", "parser").stdout.strip()
    with pytest.raises(TermdeckError, match="exists"):
        run_here(termdeck, "bundle export", session="parser")
    assert b"stays-behind" not in zipfile.ZipFile(file).read("manifest.json")

    move_house(termdeck, monkeypatch, tmp_path / "elsewhere")
    (first,) = run_here(termdeck, "bundle import", file=file)["sessions"]
    assert termdeck.processes() == []
    assert (first["conversation"], first["cwd"]) == (conversation, str(termdeck.folder))
    assert "before the move" in Path(first["transcript"]).read_text()
    logs = LOG_FORMATS["claude"].folder(first["cwd"], os.environ)
    logs.with_name("fake").symlink_to(logs)  # The scripted agent has one folder for all.
    termdeck.call("resume", session="parser")
    ask(termdeck, "parser", "SAY: after it")

    assert "parser-2" in termdeck.run("bundle", "import", file).stdout
    assert termdeck.session("parser-2")["conversation"] != conversation
    assert prompts_of(termdeck, "parser-2") == ["SAY: before the move"]
    assert prompts_of(termdeck, "parser") == ["SAY: before the move", "SAY: after it"]


def test_a_project_brings_its_layout_and_no_code(termdeck, tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q"], cwd=termdeck.folder, check=True)
    (termdeck.folder / "api").mkdir()
    (termdeck.folder / "code.py").write_text("source")
    termdeck.new(name="left")
    termdeck.new(name="foreign", cwd=str(tmp_path), split="down")
    termdeck.new(
        "sh", "-c", "touch ../ran; cat", name="right", cwd=f"{termdeck.folder}/api", split="right"
    )
    termdeck.call("close", session=termdeck.new(name="past", tab=True))
    file = run_here(termdeck, "bundle export", project=".")
    assert {Path(name).name for name in zipfile.ZipFile(file).namelist()} == {
        "manifest.json",
        "transcript.md",
    }

    move_house(termdeck, monkeypatch, tmp_path / "elsewhere")
    (termdeck.folder / "api").mkdir()
    with pytest.raises(TermdeckError, match="no sessions"):
        run_here(termdeck, "bundle export", project=".")
    run_here(termdeck, "bundle import", file=file)
    termdeck.call("ls")
    run_here(termdeck, "bundle import", file=file)
    listed = {one["name"]: (one["tab"], one["pid"]) for one in termdeck.call("ls", all=True)}
    assert listed == {
        **dict.fromkeys(["left", "right"], (1, None)),
        **dict.fromkeys(["left-2", "right-2"], (2, None)),
        **dict.fromkeys(["past", "past-2"], (None, None)),
    }
    assert not (termdeck.folder / "ran").exists()
    termdeck.call("resume", session="right-2")
    until((termdeck.folder / "ran").exists)


@pytest.mark.slow
def test_the_server_exports_and_imports_for_the_deck(termdeck):
    termdeck.see(termdeck.new("sh", "-c", "echo worth keeping; cat", name="notes"), "keeping")
    file = termdeck.call("bundle export", session="notes", output=f"{termdeck.folder}/notes.zip")
    assert b"worth keeping" in zipfile.ZipFile(file).read("0/transcript.md")
    with pytest.raises(TermdeckError, match=r"notes\.zip exists"):
        termdeck.call("bundle export", session="notes", output=file)
    with pytest.raises(TermdeckError, match=r"cannot use .*absent"):
        termdeck.call("bundle export", session="notes", output=f"{termdeck.folder}/absent/a.zip")

    console = termdeck.attach()
    console.prefix(":")
    console.type("bundle import\r")
    console.see("The bundle.")
    console.type(f"{file}\r")
    console.see("notes-2", "resume")
    assert termdeck.session("notes-2")["pid"] is None


def test_a_codex_fork_takes_its_parent_along(tmp_path):
    env, fork = {"HOME": str(tmp_path)}, "01a2ab2a-d63e-7bf0-8973-27b4fb3fea84"
    places = []
    for id, sample in ((fork, "codex-fork.jsonl"), (ID, "codex.jsonl")):
        places.append(
            LOG_FORMATS["codex"].place_for(f"rollout-2026-12-25T03-07-21-{id}.jsonl", "/", env)
        )
        places[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(DATA / sample, places[-1])
    files = LOG_FORMATS["codex"].files(fork, env)
    assert [*files.own.values(), *files.inherited.values()] == places


@pytest.mark.parametrize("recording", ["claude-subagents", "codex-subagents", "codex-rewinds"])
def test_subagents_and_rewinds_come_along_and_a_copy_has_its_own(termdeck, tmp_path, recording):
    agent, old = recording.split("-")[0], Home(tmp_path / "old")
    record = SessionRecord("a", "a", agent, str(tmp_path), 0, 80, 24, env=old.env)
    record.conversation = old.install(recording)
    if agent == "codex":
        compress(sorted(old.folder.rglob("rollout-*"))[1])
    with closing(open_database(termdeck.paths.database, MIGRATIONS)) as database:
        profiles = load_profiles(Context(termdeck.paths, "/", old.env).settings)
        Packer(database, profiles, lambda _: ()).session(record, tmp_path / "b.zip")

    new = Home(tmp_path / "new")
    context = Context(termdeck.paths, str(tmp_path), new.env)
    imports = [bundle_import(context, str(tmp_path / "b.zip"), None) for _ in range(2)]
    first, copy = (one["sessions"][0]["conversation"] for one in imports)
    assert first == record.conversation != copy
    entries, details = old.read(agent, first)
    assert any(entry.under for entry in entries)
    for id in (first, copy):
        arrived, arrived_details = new.read(agent, id)
        assert sorted(outline(arrived)) == sorted(outline(entries))
        assert arrived_details.usage == details.usage


def bundle_of(path, session=(), files=(), **fields):
    packed = {"id": "a", "name": "a", "agent": "claude", "folder": ".", "was_in": "/old"}
    packed |= {"log_format": "claude", "logs": [f"{ID}.jsonl"]} | dict(session)
    record = {"type": "user", "cwd": "/old/sub", "message": {"content": "see /old/sub"}}
    with zipfile.ZipFile(path, "w") as bundle:
        manifest = {"format": 1, "folder": "/old", "sessions": [packed]} | fields
        bundle.writestr("manifest.json", json.dumps(manifest))
        for name in ("transcript.md", *packed["logs"], *files):
            bundle.writestr(f"0/{name}", json.dumps(record))
    return str(path)


@pytest.fixture
def context(paths, tmp_path):
    return Context(paths, str(tmp_path), {"HOME": str(tmp_path / "home")})


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("/tmp/demo/e😀x/漢字", "-tmp-demo-e--x---"),
        (f"/tmp/demo/{'a' * 120}/😀{'b' * 120}", f"-tmp-demo-{'a' * 120}---{'b' * 67}-w6r7lf"),
    ],
    ids=["emoji", "long"],
)
def test_a_folder_has_the_name_that_claude_code_gave_it(monkeypatch, folder, name):
    monkeypatch.setattr(os.path, "realpath", str)  # On macOS, /tmp is a link.
    assert LOG_FORMATS["claude"].folder(folder, {"HOME": "/home"}).name == name


def test_a_log_is_told_its_new_folder_and_nothing_else_changes(context, tmp_path):
    bundle_import(context, bundle_of(tmp_path / "b.zip"), None)
    record = json.loads(LOG_FORMATS["claude"].locate(ID, context.env).path.read_text())
    assert (record["cwd"], record["message"]["content"]) == (f"{tmp_path}/sub", "see /old/sub")


@pytest.mark.parametrize(
    ("flaw", "told"),
    [
        ({"session": {"logs": ["../settings.json"]}}, "not the name of an agent's log"),
        ({"session": {"parts": [f"{ID}/subagents/../../x.jsonl"]}}, "not the name of a part"),
        ({"session": {"parts": [f"{ID[:-1]}0/subagents/agent-a.jsonl"]}}, "not the name of a part"),
        ({"session": {"folder": "../up"}}, "lies outside"),
        ({"session": {"command": [1]}}, "must be"),
        ({"files": ["../stray"]}, "not those that its manifest lists"),
        ({"format": 3}, "upgrade termdeck"),
        ({"tabs": [{"root": "b"}]}, "layout"),
        ({"tabs": [{"root": {"side": "up"}}]}, "layout"),
    ],
)
def test_a_bad_bundle_writes_nothing(context, tmp_path, flaw, told):
    with pytest.raises(TermdeckError, match=told):
        bundle_import(context, bundle_of(tmp_path / "b.zip", **flaw), None)
    assert os.listdir(tmp_path) == ["b.zip"]
    assert not context.paths.data.exists()


def test_a_damaged_or_oversized_bundle_is_refused(context, tmp_path, monkeypatch):
    file = Path(bundle_of(tmp_path / "b.zip"))
    whole = file.read_bytes()
    for content in (b"", whole[:-30], whole.replace(b"see /old", b"saw /old")):
        file.write_bytes(content)
        with pytest.raises(TermdeckError, match="no usable bundle"):
            bundle_import(context, str(file), None)
    file.write_bytes(whole)
    monkeypatch.setattr(reading, "BYTE_LIMIT", 100)
    with pytest.raises(TermdeckError, match="unpacks to over"):
        bundle_import(context, str(file), None)
