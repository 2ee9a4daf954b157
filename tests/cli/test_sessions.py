import socket

import pytest

from tests.harness.product import PROGRAM, is_running
from tests.harness.waiting import until


def test_a_script_can_drive_a_session(termdeck):
    session = termdeck.run("new", "--name", "work", "--size", "40x5").stdout.strip()
    termdeck.run("wait", "work", "--state", "idle", "--state", "unknown", "--timeout", "30")
    termdeck.see(session, "$")
    termdeck.run("send", session[:5], "stty size; echo 漢字X", "--key", "BSpace", "--enter")
    termdeck.see(session, "漢字\n$")
    assert termdeck.json("capture", "work") == {
        "rows": ["$ stty size; echo 漢字", "5 40", "漢字", "$", ""],
        "cursor": [2, 3],
    }
    termdeck.call("send", session=session, text="seq 20", enter=True)
    termdeck.see(session, "20\n$")
    assert "5 40" in termdeck.run("capture", "work", "--scrollback").stdout
    termdeck.run("wait", "work", "--state", "exited", "--timeout", "0.1", status=124)

    termdeck.run("rename", "work", "\x1b[31mplay\x07")
    assert termdeck.run("ls").stdout.splitlines()[1].split()[:3] == [session, "play", "shell"]
    termdeck.run("kill", "play")
    (listed,) = termdeck.json("ls")
    assert (listed["state"], listed["end_reason"], listed["pid"]) == ("exited", "cancelled", None)
    termdeck.run("close", "play")
    assert termdeck.json("ls") == []
    assert [one["id"] for one in termdeck.json("ls", "--all")] == [session]
    assert "20" in termdeck.run("capture", "play").stdout


def test_mistakes_get_one_line_with_the_cure(termdeck):
    termdeck.new(name="work")
    mistakes = [
        (["lss"], 2, "did you mean `ls`"),
        (["ls", "--jsno"], 2, "--json"),
        (["kill"], 2, "termdeck kill --help"),
        (["kill", "wrk"], 1, "did you mean `work`"),
        (["new", "--size", "big"], 2, "COLSxROWS"),
        (["new", "--agent", "cloude"], 2, "did you mean `claude`"),
        (["new", "--name", "work"], 1, "choose another name"),
        (["new", "--prompt", "hi"], 2, "--agent"),
        (["send", "work", "--key", "entr"], 2, "enter"),
        ([], 1, "needs a terminal"),
    ]
    for words, status, cure in mistakes:
        told = termdeck.run(*words, status=status).stderr
        assert cure in told
        assert told.count("\n") == 1
    assert len(termdeck.call("ls")) == 1


def test_how_a_program_ends_decides_what_stays(termdeck):
    for words, cure in (
        (["--", "no-such"], "install it"),
        (["--agent", "codex", "no-such"], "install it, or"),
        (["--cwd", "gone"], "no folder"),
    ):
        done = termdeck.run("new", *words, status=1)
        assert cure in done.stderr
        assert termdeck.session(done.stdout.strip())["end_reason"] == "failed"
        assert cure in termdeck.screen(done.stdout.strip())

    script, shell, failing = (
        termdeck.new("sh", "-c", "echo last words"),
        termdeck.new(),
        termdeck.new(),
    )
    termdeck.call("send", session=shell, text="exit", enter=True)
    termdeck.call("send", session=failing, text="exit 3", enter=True)
    for session in (script, shell, failing):
        termdeck.await_state(session, "exited")
    ends = [
        (one["closed"], one["exit_code"]) for one in map(termdeck.session, (script, shell, failing))
    ]
    assert ends == [(False, 0), (True, 0), (False, 3)]
    assert "last words" in termdeck.screen(script)


def test_a_program_gets_the_callers_environment_and_no_secret_is_stored(termdeck):
    termdeck.call("ls")
    (termdeck.folder / "inner").mkdir()
    env = {
        "MY_API_KEY": "hunter2-secret",
        "CLAUDECODE": "1",
        "TMUX": "x",
        "CLAUDE_CODE_CHILD_SESSION": "1",
    }
    script = "env > env.part; mv env.part env; read x"
    done = termdeck.run("new", "--", "sh", "-c", script, env=env, cwd=termdeck.folder / "inner")
    dump = termdeck.folder / "inner" / "env"
    until(dump.exists)
    got = dict(line.partition("=")[::2] for line in dump.read_text().splitlines())
    assert got.keys() & env.keys() == {"MY_API_KEY"}
    assert got["TERMDECK_SESSION"] == done.stdout.strip()

    termdeck.run("server", "stop")
    stored = [
        path for root in (termdeck.paths.data, termdeck.paths.state) for path in root.rglob("*")
    ]
    assert not [path for path in stored if path.is_file() and b"hunter2" in path.read_bytes()]


def test_the_ssh_agent_follows_the_latest_attach(termdeck, tmp_path):
    first, second = tmp_path / "1", tmp_path / "2"
    for path in (first, second):
        with socket.socket(socket.AF_UNIX) as agent:
            agent.bind(str(path))
    session = termdeck.run("new", env={"SSH_AUTH_SOCK": str(first)}).stdout.strip()
    ask = 'basename "$(readlink "$SSH_AUTH_SOCK")" | sed s/^/agent-/'
    termdeck.call("send", session=session, text=ask, enter=True)
    termdeck.see(session, "agent-1")
    termdeck.attach(env={"SSH_AUTH_SOCK": str(second)}).see("agent-1")
    termdeck.call("send", session=session, text=ask, enter=True)
    termdeck.see(session, "agent-2")


def test_from_a_pane_new_keeps_the_focus_and_attach_is_refused(termdeck):
    session = termdeck.new(size="200x10")
    termdeck.call(
        "send", session=session, text=f"{PROGRAM} new --name inner; {PROGRAM}", enter=True
    )
    termdeck.see(session, "cannot show itself")
    assert [(one["name"], one["focused"]) for one in termdeck.call("ls")] == [
        ("shell", True),
        ("inner", False),
    ]


def test_a_program_that_stops_reading_holds_up_nobody(termdeck):
    deaf = termdeck.python(
        """
import os, time, tty
tty.setraw(0)
print("ready")
while not os.path.exists("go"): time.sleep(0.01)
count = 0
while count < 5_000_000: count += os.read(0, 1 << 16).count(b"p")
print("got", count)
"""
    )
    console = termdeck.attach()
    console.see("ready")
    console.write(b"\x1b[200~" + b"p" * 5_000_000 + b"\x1b[201~")
    console.prefix("c")
    console.type("echo $((6 * 7))\r")
    console.see("42")
    assert is_running(termdeck.session(deaf)["pid"])
    (termdeck.folder / "go").touch()
    termdeck.see(deaf, "got 5000000")


@pytest.mark.slow
def test_a_scrollback_is_captured_as_of_one_moment_in_a_flood(termdeck):
    termdeck.configure("[terminal]\nscrollback = 2000")
    session = termdeck.new("seq", "1000000000")
    until(lambda: termdeck.call("capture", session=session, scrollback=True)["scrollback_lines"])
    for _ in range(3):
        rows = termdeck.call("capture", session=session, scrollback=True)["rows"][:-2]
        assert rows == [str(int(rows[0] or 0) + number) for number in range(len(rows))]
