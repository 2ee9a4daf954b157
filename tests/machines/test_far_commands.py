"""The command line, for what is on another machine."""

import json
import zipfile

import pytest

from termdeck.commands.registry import Registry
from tests.cli.test_completion import offered
from tests.harness.agents import await_request, install_fake, submit
from tests.harness.machines import await_link
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.machines.test_far_folders import git, repository
from tests.machines.test_other_versions import ESCAPES, link_scripted, watch
from tests.server.http.calling import Client
from tests.turns.checkpoints.turning import await_turn, history_of

REPORT = "printf '<<<BEGIN>>>\\nIt is done.\\n<<<END>>>\\n' >$TERMDECK_OUTPUT_FILE"


def fake_agent(machine, name, prompt):
    install_fake(machine)
    machine.run("server", "reload", status=None)
    id = machine.new(agent="fake", name=name)
    machine.await_state(id, "idle")
    machine.call("prompt", session=id, text=prompt, wait=True)
    return id


@pytest.mark.slow
def test_a_turn_is_found_read_exported_and_undone_from_here(termdeck, lab):
    for machine in (termdeck, lab):
        repository(machine.folder, commit="app.py")
        fake_agent(machine, "fix", "DO: cp app.py copy.py\nSAY: the walrus is done")
        await_turn(history_of(machine), "cp app.py")

    hits = termdeck.json("transcript", "search", "walrus")
    assert [hit["machine"] for hit in hits] == ["lab", "lab", None, None]
    assert len(termdeck.json("transcript", "list", "--on", ".")) == 1
    assert hits[0]["id"] in termdeck.run("transcript", "list").stdout
    there = lab.run("transcript", "show", "fix").stdout
    assert termdeck.run("transcript", "show", hits[0]["id"]).stdout == there

    id = lab.session("fix")["id"]
    termdeck.run("transcript", "export", id, "--output", "talk.json")
    assert json.loads((termdeck.folder / "talk.json").read_text())["folder"] == str(lab.folder)
    again = termdeck.run("transcript", "export", id, "--output", "talk.json", status=1)
    assert "exists" in again.stderr
    bundle = termdeck.run("bundle", "export", "lab/fix").stdout.strip()
    assert bundle == str(termdeck.folder / "fix.termdeck.zip") and zipfile.is_zipfile(bundle)

    mine = termdeck.run("bundle", "export", "fix", "--output", "mine.zip").stdout.strip()
    (moved,) = termdeck.json("bundle", "import", mine, "--on", "lab", "--cwd", "train")["sessions"]
    termdeck.run("close", moved["id"])

    where = ("--session", "lab/fix")
    assert "copy.py:1:app.py" in termdeck.run("file", "search", "app", *where).stdout
    assert "cp app.py" in termdeck.run("checkpoint", "list", *where).stdout
    assert "+app.py" in termdeck.run("checkpoint", "diff", *where).stdout
    assert "Nothing has changed" in termdeck.run("checkpoint", "diff", *where).stderr
    undone = termdeck.run("checkpoint", "undo", *where, input="d\ny\n").stdout
    assert undone.startswith("lab: Undo") and "-app.py" in undone
    assert (termdeck.folder / "copy.py").exists() and not (lab.folder / "copy.py").exists()

    usage = termdeck.json("usage")
    assert [one["machine"] for one in usage["sessions"]] == [None, "lab"]
    own = (one.json("usage", "--on", ".")["spent"]["tokens"] for one in (termdeck, lab))
    assert usage["spent"]["tokens"] == sum(own) > 0
    assert "lab/train" in termdeck.run("usage").stdout
    assert "lab/fix" in offered(termdeck, "kill ") and offered(termdeck, "ls --on ") == ["lab"]

    lab.freeze()
    await_link(termdeck, "lab", "slow")
    found = termdeck.run("transcript", "search", "walrus", "--json")
    assert len(json.loads(found.stdout)) == 2 and "lab is not answering" in found.stderr
    assert [row["stale"] for row in termdeck.json("ls")] == [False, True]
    assert termdeck.run("ls").stdout.split()[:3] == ["ID", "MACHINE", "STALE"]
    lab.thaw()


@pytest.mark.slow
def test_ids_and_cures_lead_to_the_machine_that_they_came_from(termdeck, lab):
    repository(lab.folder, commit="app.py")
    for machine in (termdeck, lab):
        id = fake_agent(machine, "fix", "SAY: ready")
        submit(machine, id, "HOLD: go")
        machine.await_state(id, "working")
        machine.call("prompt", session=id, text="later")
    (waiting,) = termdeck.json("queue", "list", "lab/fix")
    termdeck.run("queue", "remove", waiting["id"])
    assert (len(termdeck.call("queue list")), lab.call("queue list")) == (1, [])
    said = termdeck.run("interrupt", "fix", "--also", id).stdout
    assert said == "interrupted fix; lab: interrupted fix\n"

    lab.await_state(id, "idle")
    submit(lab, id, "RUN: touch made")
    request = await_request(lab, id)["id"]
    until(lambda: termdeck.call("signals", pending=True))
    as_agent = {"TERMDECK_SESSION": termdeck.session("fix")["id"]}
    lab.configure("[approvals]\nfrom_agents = true")  # Both machines would have to allow it.
    there = {"on": "lab", "cwd": "train"}
    run = termdeck.call("plan run", goal="work", agent_command="false", check=["true"], **there)
    comparison = termdeck.call("compare start", text="SAY: a", agent=["fake", "fake"], **there)
    for words in (
        ("plan", "approve", run["id"]),
        ("compare", "end", comparison, "--discard"),
        ("approve", request),
        ("approve", "lab/fix", "--always"),
        ("answer", "lab/fix", "1"),
        ("compare", "pick", "lab/fix"),
        ("layout", "accept", "--on", "lab", "--cwd", "train"),
        ("command", "exec", "true", "--session", "lab/fix"),
    ):
        assert "agent's pane" in termdeck.run(*words, env=as_agent, status=1).stderr
    api = Client(termdeck)  # Its token is for this machine alone.
    assert api.get("/v1/signals") == termdeck.call("signals", on=".")
    assert api.ask("POST", f"/v1/signals/lab%2F{request}/approve").status == 404
    assert api.ask("POST", "/v1/sessions/lab%2Ffix/close").status == 404
    api.close()
    termdeck.run("deny", request)

    termdeck.run("close", id)
    assert f"lab/{id}" in [row["id"] for row in termdeck.json("ls", "--all") if row["closed"]]
    assert f"`termdeck resume {id} --on lab`" in termdeck.run("kill", id, status=1).stderr
    termdeck.run("config", "set", "sidebar.width", "33", "--on", "lab")
    assert lab.json("config", "get", "sidebar.width") == 33
    assert termdeck.json("config", "get", "sidebar.width") != 33
    termdeck.run("server", "stop", "--on", "lab", status=2)
    kept = lab.new(name="kept")
    termdeck.run("server", "stop", "--kill")
    assert lab.session(kept)["pid"]


@pytest.mark.slow
def test_waiting_and_following_outlast_the_link_with_nothing_doubled(termdeck, lab):
    repository(termdeck.folder, commit="app.py")
    git(lab.folder, "clone", termdeck.folder, ".")
    gate, wide = lab.home / "gate", (2000, 60)
    hold = f"until [ -e {gate} ]; do sleep 0.05; done; touch done; {REPORT}"
    events = termdeck.console([PROGRAM, "events", "--follow"], wide)
    events.see('"sessions"')
    lab.new("sh", "-c", hold.partition("; touch")[0], name="held")
    events.see('"held"')
    waiting = termdeck.console([PROGRAM, "wait", "lab/held", "--state", "exited"])
    plan = ("plan", "run", "--goal", "work", "--agent-command", hold, "--check", "test -e done")
    run = termdeck.console([PROGRAM, *plan, "--no-review", "--on", "lab"], wide)
    run.see("run lab/")

    lab.unplug()
    waiting.see("waiting for it")
    termdeck.run("wait", "lab/held", "--state", "exited", "--timeout", "0", status=124)
    gate.touch()
    until(
        lambda: lab.json("plan", "status")["status"] == "completed",
        lambda: lab.run("plan", "report").stdout,
    )
    lab.plug_in()
    assert (waiting.exit_status(), run.exit_status()) == (0, 0)
    id = termdeck.json("plan", "list", "--on", "lab")[0]["id"]
    run.see(f"`termdeck plan merge {id}`")
    termdeck.run("plan", "merge", id)
    assert (lab.folder / "done").exists() and not (termdeck.folder / "done").exists()

    lab.new(name="last")
    events.see('"last"')
    heard = [json.loads(row) for row in events.rows if row.startswith("{")]
    held = [one["type"] for one in heard if one.get("name") == "held"]
    assert held == [one["type"] for one in termdeck.json("events") if one.get("name") == "held"]
    assert held.count("exit") == 1 and [one["type"] for one in heard].count("sessions") == 1


def test_what_a_machine_answers_is_text_or_a_clear_error(termdeck, tmp_path):
    results = {
        "git status": 7,
        "transcript search": [{"id": 1}],
        "checkpoint create": {"number": ESCAPES, "name": ESCAPES},
        "bundle export": str(tmp_path / "chosen"),
    }
    replies = {name: [{"done": True, "result": result}] for name, result in results.items()}
    commands = {name: [one.name for one in Registry()[name].params] for name in results}
    link_scripted(termdeck, tmp_path, commands=commands, replies=replies | watch())
    on = ("--on", "lab")
    assert "unexpected shape" in termdeck.run("git", "status", *on, status=1).stderr
    assert "lab: " in termdeck.run("transcript", "search", "word").stderr
    assert "\x1b" not in termdeck.run("checkpoint", "create", "x", *on).stdout
    made = termdeck.run("bundle", "export", "lab/../x", "--output", "mine.zip").stdout
    assert made == f"{termdeck.folder / 'mine.zip'}\n" and not (tmp_path / "chosen").exists()


@pytest.mark.slow
def test_own_commands_and_layouts_cope_with_remote_panes(termdeck, lab):
    termdeck.configure('[commands.mark]\nrun = "touch proof"\nkey = "G"')
    termdeck.run("server", "reload")
    termdeck.new(name="here")
    console = termdeck.attach()
    termdeck.call("new", on="lab", name="there", cwd="train", split="right")
    console.see("there")
    console.prefix("G")
    until((lab.folder / "proof").exists, lambda: console.text)
    assert not (termdeck.folder / "proof").exists()
    assert "of other machines" in termdeck.run("layout", "save", "both").stderr

    lab.paths.config.joinpath("layouts").mkdir(parents=True)
    two = '[[tabs]]\n[[tabs.panes]]\nname = "a"\n[[tabs.panes]]\nname = "b"'
    lab.paths.config.joinpath("layouts", "two.toml").write_text(two)
    started = termdeck.json("layout", "up", "two", "--cwd", "lab:train")["started"]
    assert termdeck.call("tab list")[-1]["sessions"] == started
