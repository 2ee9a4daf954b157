import asyncio
import io
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from termdeck.core.errors import TermdeckError
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.protocol import OUTPUT
from termdeck.transcripts import indexer
from termdeck.transcripts.follower import IndexFollower
from termdeck.transcripts.sources import AgentLog, Scope, SessionOutput, dump_source, log_env
from tests.agents.logs.homes import user

SOURCE = AgentLog("claude", "c")


class Server:
    def __init__(self):
        self.changes, self.progress, self.problems = asyncio.Queue(), [], []
        self.follower = IndexFollower(
            self.changes.put_nowait, self.progress.append, self.problems.append
        )

    def run(self, story):
        async def closing():
            try:
                await story()
            finally:
                await self.follower.close()

        asyncio.run(closing())


@pytest.fixture
def server(home, tmp_path, monkeypatch):
    # At its true priority the indexer would wait for as long as other tests keep the CPU busy.
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nos.nice = os.sched_setscheduler = lambda *_: 0"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return Server()


def indexers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):  # Earlier tests leave ended servers unreaped.
            if "termdeck.transcripts.indexer" in child.cmdline():
                found.append(child)
    return found


def test_requests_share_a_run(home, transcripts, server):
    home.say("c", user("hello"))

    async def story():
        await asyncio.gather(*(server.follower.scan(Scope()) for _ in range(20)))
        assert server.changes.get_nowait() == ("c",)
        assert len(asyncio.all_tasks()) == 1
        assert transcripts.resolve("c").turns == 1
        await server.follower.forget("c")

    server.run(story)
    *_, last, end = server.progress
    assert (last.done, end, server.progress.count(None)) == (last.total, None, 1)
    assert (server.problems, transcripts.conversations()) == ([], [])


def test_one_indexer_serves_turn_after_turn_and_then_leaves(home, transcripts, server, monkeypatch):
    async def turn(word):
        home.say("c", user(word))
        await server.follower.refresh([SOURCE])
        assert transcripts.search(word)
        [process] = indexers()
        return process

    async def gone(process):
        while process.is_running():
            await asyncio.sleep(0.01)

    async def story():
        first = await turn("first")
        assert await turn("second") == first
        first.kill()
        await gone(first)
        await asyncio.sleep(0.01)  # One more pass of the loop, which reads the end of its output.
        monkeypatch.setattr("termdeck.transcripts.follower._STAY_SECONDS", 0)
        home.say("c", user("third"))
        await server.follower.refresh([SOURCE])
        assert transcripts.search("third")
        await asyncio.gather(*map(gone, indexers()))

    server.run(story)
    assert server.problems == []


@pytest.mark.parametrize("kind", ["claude", "opencode", "plain"])
def test_a_followed_log_is_indexed_as_it_grows(home, paths, transcripts, server, kind):
    if kind == "claude":
        source, write = SOURCE, lambda text: home.say("c", user(text))
    elif kind == "opencode":
        source = AgentLog(kind, home.install(kind), env=log_env(home.env))

        def write(text):
            home.opencode(f"""
                UPDATE part SET data = '{{"type": "text", "text": "{text}"}}';
                UPDATE session SET time_updated = time_updated + 1""")
    else:
        source, log = (
            SessionOutput("s", "s", "shell", "/"),
            LogWriter(paths.session_folder("s"), 9999),
        )

        def write(text):
            log.append(OUTPUT, f"{text}\r\n".encode())

    async def story():
        write("first")
        server.follower.follow(source)
        server.follower.follow(source)
        await server.changes.get()
        server.follower.unfollow(source)
        for word in ("second", "third"):
            write(word)
            while not transcripts.search(word):
                await server.changes.get()
        assert len(indexers()) == 1
        server.follower.unfollow(source)
        await asyncio.gather(
            *asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True
        )
        assert indexers() == []

    server.run(story)
    assert server.problems == []


def test_a_follower_ends_with_its_server(home, server):
    home.say("c", user("hello"))
    command = [sys.executable, "-m", indexer.__name__, "--follow", dump_source(SOURCE)]
    assert subprocess.run(command, input=b"", capture_output=True).returncode == 0


def test_a_broken_database_is_told_in_one_line(paths, server):
    paths.data.mkdir(parents=True)
    paths.transcript_database.write_text("not a database" * 100)

    async def story():
        with pytest.raises(TermdeckError, match="forget it again"):
            await server.follower.forget("c")

    server.run(story)
    [problem] = server.problems
    assert problem.startswith(f"cannot use the database {paths.transcript_database}")


@pytest.mark.parametrize("seconds", [0.5, 2])
def test_a_long_scan_gives_way_by_niceness_alone(home, mocker, seconds):
    nice = mocker.patch("os.nice")
    scheduler = mocker.patch("os.sched_setscheduler", create=True)
    mocker.patch("time.process_time", return_value=seconds)
    mocker.patch("sys.stdin", io.StringIO(Scope().dumps()))
    assert indexer.main(["--scope"]) == 0
    assert [call.args[0] for call in nice.call_args_list] == ([5, 19] if seconds > 1 else [5])
    assert not scheduler.called


def test_the_server_imports_nothing_heavy():
    code = "import sys, termdeck.transcripts.follower, termdeck.ui.text.transcript\n"
    code += "print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"watchfiles", "pygments", "mistune", "peewee"} & set(modules)
