import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.deck.restore.rebooting import reboot
from tests.harness.agents import install_fake
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.workspace.checkouts import commit, repository

COUNTING = """
[[tabs]]
name = "dev"

[[tabs.panes]]
name = "web"
run = "echo web >> starts; cat"

[[tabs.panes]]
type = "echo typed >> starts; cat"
size = 30

[[tabs.panes]]
split = "down"
of = "web"
"""


def write(termdeck, name, text):
    (folder := termdeck.paths.config / "layouts").mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.toml").write_bytes(text if isinstance(text, bytes) else text.encode())


def shape(termdeck):
    """Each tab's label, and what its panes are, in order."""
    known = {one["id"]: (one["agent"], one["cwd"], one["size"]) for one in termdeck.call("ls")}
    return [(tab["label"], *map(known.get, tab["sessions"])) for tab in termdeck.call("tab list")]


def starts(termdeck):
    path = termdeck.folder / "starts"
    return sorted(path.read_text().split()) if path.exists() else []


@pytest.mark.slow
def test_what_is_saved_comes_back_and_holds_no_secret(termdeck):
    install_fake(termdeck)
    repository(termdeck.folder)
    (api := termdeck.folder / "my api").mkdir()
    console = termdeck.attach(size=(200, 50))
    console.see("No sessions yet")
    agent = termdeck.new(agent="fake", prompt="a first prompt")
    shell = termdeck.new(cwd=str(api), split="right")
    termdeck.call("send", session=shell, text="sleep 600 | cat", enter=True)
    termdeck.call("pane resize", direction="right", cells=17)
    termdeck.call("focus", session=agent)
    termdeck.new("sh", "-c", "echo log; cat", name="log", split="down")
    termdeck.call("tab rename", name="dev")
    until(lambda: "sleep" in termdeck.session(shell)["label"])

    assert "saved 3 panes" in termdeck.run("layout", "save", "work").stdout
    text = (termdeck.paths.config / "layouts" / "work.toml").read_text()
    ((first, beside, below),) = [tab["panes"] for tab in tomllib.loads(text)["tabs"]]
    assert first == {"agent": "fake"}
    assert beside.pop("enter") is False  # `sh` does not mark its prompts.
    assert beside == {"cwd": "my api", "type": "sleep 600 | cat", "split": "right", "size": 40}
    assert below == {"name": "log", "run": "echo log; cat", "split": "down", "of": 1}
    assert termdeck.json("layout", "up", "work")["started"] == []

    before = shape(termdeck)
    termdeck.call("tab close")
    termdeck.run("layout", "up", "work", cwd="/")
    console.see("sleep 600")
    assert [pane[:2] for pane in shape(termdeck)[0]] == [pane[:2] for pane in before[0]]
    for now, then in zip(shape(termdeck)[0][1:], before[0][1:], strict=True):
        assert abs(now[2][0] - then[2][0]) <= 1 and now[2][1] == then[2][1]

    termdeck.new("sh", "-c", "cat", "--password", "hunter2hunter2", tab=True)
    saved = termdeck.run("layout", "save", "work")
    assert "secret was left out" in saved.stderr and "work.toml.old" in saved.stdout
    files = {one.name: one.read_text() for one in (termdeck.paths.config / "layouts").iterdir()}
    assert files["work.toml.old"] == text and "hunter2" not in files["work.toml"]
    termdeck.call("tab close")
    assert "a secret was left out here" in termdeck.run("layout", "up", "work", status=1).stderr


def await_child(termdeck, session, name):
    shell = psutil.Process(termdeck.session(session)["pid"])
    until(
        lambda: name in [one.name() for one in shell.children()], lambda: termdeck.screen(session)
    )


def test_the_pane_that_saves_a_layout_is_saved_as_a_plain_shell(termdeck):
    shell = termdeck.new()
    termdeck.call("send", session=shell, text=f"{PROGRAM} layout save work", enter=True)
    termdeck.see(shell, "saved 1 pane")
    text = (termdeck.paths.config / "layouts" / "work.toml").read_text()
    assert tomllib.loads(text)["tabs"] == [{"panes": [{}]}]


def test_a_shells_line_is_saved_whole_or_is_not_run(termdeck):
    whole = [
        'DRY_RUN=1 sleep "$PAUSE" > out.log 2>&1',
        f"A='b c' sleep ${{UNSET:-601}} 2>/dev/null | LONG={'x' * 150} cat >> ~/log",
        "LESS=-R less -f /dev/null",
    ]
    forging = r"printf '\033]133;A\007$ sleep 604 > precious\n'; sleep 604"
    partial = {"DRY=$(echo 1) sleep 602": "sleep 602", "cd .; sleep 603": "sleep 603"}
    partial[forging] = "sleep 604"
    (Path.home() / ".bashrc").write_text("export PAUSE=600 PS1='in shop$ '")
    for line in [*whole, *partial]:
        shell = termdeck.new("bash", tab=True)
        termdeck.see(shell, "in shop$")
        termdeck.call("send", session=shell, text=line, enter=True)
        await_child(termdeck, shell, re.findall("sleep|cat|less", line)[-1])
    told = termdeck.run("layout", "save", "work").stderr
    text = (termdeck.paths.config / "layouts" / "work.toml").read_text()
    saved = [tab["panes"][0]["type"] for tab in tomllib.loads(text)["tabs"]]
    assert saved == [*whole, *partial.values()]
    assert re.findall("`(.*?)`", told) == [*partial.values()]
    assert text.count("# Check") == len(partial)

    termdeck.call("close", session=shell)
    (again,) = termdeck.json("layout", "up", "work", env={"SHELL": "/bin/bash"})["started"]
    termdeck.call("send", session=again, text=" --help", enter=True)
    termdeck.see(again, "Usage: sleep")


def test_up_starts_only_what_is_missing(termdeck):
    write(termdeck, "dev", COUNTING.replace("\n", "\r\n").encode("utf-16"))
    termdeck.call("ls")

    def up(_=None):
        return termdeck.call("layout up", name="dev", cwd=str(termdeck.folder))["started"]

    with ThreadPoolExecutor(3) as pool:
        assert sorted(map(len, pool.map(up, range(3)))) == [0, 0, 3]
    until(lambda: starts(termdeck) == ["typed", "web"])
    termdeck.kill_server()
    assert up() == []

    order = termdeck.call("tab list")[0]["sessions"]
    termdeck.call("close", session="web")
    (again,) = up()
    assert [tab["sessions"] for tab in termdeck.call("tab list")] == [[again, *order[1:]]]
    until(lambda: starts(termdeck) == ["typed", "web", "web"])

    reboot(termdeck)
    termdeck.await_state("web", "exited")
    termdeck.await_state(order[2], "idle")
    assert sorted(up()) == sorted([again, order[2]])
    until(lambda: starts(termdeck) == ["typed"] * 2 + ["web"] * 3)
    assert up() == [] and len(termdeck.call("ls")) == 3


def test_a_mistake_gets_its_line_and_nothing_starts(termdeck):
    start = '[[tabs]]\n[[tabs.panes]]\nname = "one"\n[[tabs.panes]]\n'
    for mistake, told in {
        'comand = "ls"': "valid names are agent, cwd",
        'agent = "clade"': "the nearest valid name is `claude`",
        'split = "left"': "right",
        'of = "two"': "`two` is no earlier pane",
        "size = 100": "at most 99",
        'permission = "all"\nagent = "claude"': "read-only",
        'model = "big"': "add `agent`",
        'cwd = "nowhere"': "there is no folder",
        'run = "no-such-program -x"': "not on your PATH",
        "run = ls": 'text goes in "quotes"',
    }.items():
        write(termdeck, "bad", start + mistake)
        error = termdeck.run("layout", "up", "bad", status=1).stderr
        assert "bad.toml: line 5" in error and told in error, error
    assert termdeck.call("ls") == []
    assert [one["status"] for one in termdeck.json("layout", "list")] == ["broken"]
    assert "`bad`" in termdeck.run("layout", "up", "bda", status=1).stderr
    assert "cannot name a layout" in termdeck.run("layout", "save", "../up", status=2).stderr


def test_a_secret_that_is_written_in_a_layout_is_not_stored(termdeck):
    token = "ghp_" + "a1B2" * 9
    write(termdeck, "dev", f'[[tabs]]\n[[tabs.panes]]\nrun = "TOKEN={token} cat"\n')
    assert len(termdeck.json("layout", "up", "dev")["started"]) == 1
    assert termdeck.json("layout", "up", "dev")["started"] == []
    termdeck.run("server", "stop")
    for file in termdeck.paths.data.glob("termdeck.db*"):
        assert token.encode() not in file.read_bytes()


@pytest.mark.slow
def test_a_repositorys_layout_runs_only_as_the_user_has_accepted_it(termdeck):
    install_fake(termdeck, "[approvals]\nfrom_agents = true\n")
    commit(repository(termdeck.folder), {".termdeck/layouts/dev.toml": COUNTING})
    assert "not accepted" in termdeck.run("layout", "up", "dev", status=1).stderr
    from_agent = {"TERMDECK_SESSION": termdeck.new(agent="fake")}
    refused = termdeck.run("layout", "accept", "dev", env=from_agent, status=1)
    assert "only the user accepts" in refused.stderr

    asked = termdeck.console([PROGRAM, "layout", "up", "dev"])
    asked.see("echo web >> starts", "Accept it")
    assert starts(termdeck) == []
    asked.type("y\r")
    asked.see("started 3 panes")
    termdeck.run("server", "restart")
    assert [one["status"] for one in termdeck.json("layout", "list")] == ["accepted"]

    file = termdeck.folder / ".termdeck/layouts/dev.toml"
    file.write_text(COUNTING + 'run = "echo second >> starts"\n')
    assert "not accepted" in termdeck.run("layout", "up", "dev", status=1).stderr
    console = termdeck.attach()

    def pick():
        console.prefix(":")
        console.type("bring up layout\r")
        console.see("1 tab, 3 panes")
        console.press("enter")
        console.see("Accept the layout dev?")

    pick()
    file.write_text(COUNTING + 'run = "echo third >> starts"\n')
    console.type("y")
    console.see("has changed since it was shown")
    pick()
    console.see("echo third")
    console.type("y")
    until(lambda: starts(termdeck) == ["third", "typed", "web"])


@pytest.mark.slow
def test_a_project_names_a_layout_for_itself_and_one_for_its_worktrees(termdeck):
    install_fake(termdeck)
    repository(termdeck.folder)
    write(termdeck, "dev", COUNTING)
    write(
        termdeck,
        "side",
        'root = "/"\n[[tabs]]\n[[tabs.panes]]\nagent = "fake"\n'
        '[[tabs.panes]]\nname = "server"\nrun = "cat ready; echo port $TERMDECK_PORT; cat"\n',
    )
    assert "`dev`" in termdeck.run("init", "--layout", "dve", status=1).stderr
    setup = "read go; echo is-set-up > ready"
    termdeck.run("init", "--layout", "dev", "--worktree-layout", "side", "--setup", setup)
    termdeck.run("project", "switch", "shop")
    assert [len(tab["sessions"]) for tab in termdeck.call("tab list")] == [3]

    for name, server in (("one", "server"), ("two", "server-2")):
        agent = termdeck.new(agent="fake", worktree=True, name=name)
        termdeck.see(agent, "Setting up")
        assert server not in [one["name"] for one in termdeck.call("ls")]
        termdeck.call("send", session=agent, enter=True)
        until(lambda: server in [one["name"] for one in termdeck.call("ls")])  # noqa: B023
        termdeck.see(server, "is-set-up")
        assert termdeck.call("tab list")[-1]["sessions"] == [agent, termdeck.session(server)["id"]]
        assert termdeck.session(agent)["focused"]
    tree = Path(termdeck.session("two")["cwd"])
    assert termdeck.json("layout", "up", cwd=tree)["started"] == []

    termdeck.run("layout", "save", "all")
    termdeck.call("close", session="web")
    termdeck.await_state("two", "idle")
    termdeck.run("worktree", "finish", "two", "--keep", "--message", "Set up")
    told = termdeck.run("layout", "up", "all").stdout
    assert "started 1 pane;" in told and "left out 2 panes whose worktree is gone" in told


def test_a_pane_is_called_after_the_program_of_its_line(termdeck):
    lines = ["cd . && PORT=$HOME exec /bin/sleep 600", "sleep 600 | cat", "while :; do cat; done"]
    write(
        termdeck, "dev", "[[tabs]]" + "".join(f"\n[[tabs.panes]]\nrun = '{one}'" for one in lines)
    )
    termdeck.run("layout", "up", "dev")
    assert [one["label"] for one in termdeck.call("ls")] == ["sleep", "sleep-2", "sh"]
