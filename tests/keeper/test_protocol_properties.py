"""A real keeper, told sense and nonsense in pieces of any size, by one server after another."""

import os
import random

import pytest

from termdeck.core import wire
from termdeck.core.sockets import connect
from termdeck.keeper import protocol
from termdeck.keeper.log_reader import Record, read_log
from termdeck.keeper.starter import start_keeper
from tests.harness.fuzzing import seeds
from tests.harness.waiting import PATIENCE, until

pytestmark = pytest.mark.fuzz

ODD = [None, -1, 70_000, 1.5, "", "\0", "a=b", "\ud800", [], ["\0"], {}, {"a=b": ""}, {"a": "\0"}]
SPAWN = {
    "op": "spawn",
    "session": "echo",
    "key": "echo",
    "command": ["/bin/sh", "-c", "stty raw -echo; printf ready; exec /bin/cat"],
    "env": {"PATH": os.defpath},
    "cwd": "/",
    "columns": 80,
    "lines": 24,
    "log_limit": 1 << 30,
    "offset": 0,
}


class Server:
    def __init__(self, paths, chance):
        self._chance, self._frames = chance, wire.FrameReader()
        self.socket = until(lambda: connect(paths.keeper_socket))
        self.socket.settimeout(PATIENCE)
        self.answers, self.records = [], []
        self.read_until(lambda: self.answers)
        self.greeting = self.answers.pop(0)

    def send(self, data):
        while data:
            data = data[self.socket.send(data[: self._chance.choice([1, 7, 100, 10_000])]) :]

    def ask(self, **request):
        self.send(wire.message(ref="last", **request))
        self.read_until(lambda: self.answers and self.answers[-1]["ref"] == "last")
        return self.answers.pop()

    def read_until(self, condition):
        while not condition():
            data = self.socket.recv(1 << 16)
            assert data, "the keeper hung up"
            for kind, payload in self._frames.feed(data):
                if kind != wire.MESSAGE:
                    handle, end = protocol.POSITION.unpack_from(payload)
                    record = Record(kind, payload[protocol.POSITION.size :], end)
                    self.records += [record] * (handle == 1)
                elif "event" not in (fields := wire.read_message(payload)):
                    self.answers.append(fields)


def output(records):
    return b"".join(record.payload for record in records if record.kind == protocol.OUTPUT)


def nonsense(chance, ref):
    """A frame, and the `ref` of each answer that it is owed."""
    odd = chance.choice(ODD)
    match chance.randrange(5):
        case 0:
            return wire.frame(wire.MESSAGE, b"[" + chance.randbytes(5)), [None]
        case 1:
            kind = chance.choice([protocol.INPUT, protocol.CONSUMED, 99])
            return wire.frame(kind, chance.randbytes(chance.randrange(4))), []
        case 2:
            op = chance.choice(
                ["release", "environment", "foreground", "pace", "from-a-later-version"]
            )
            return wire.message(op=op, ref=ref, handle=chance.choice([1, odd])), [ref]
        case 3:
            lines = chance.choice([odd, chance.randint(1, 99)])
            return wire.message(op="resize", ref=ref, handle=1, columns=80, lines=lines), [ref]
    field = chance.choice(["command", "env", "cwd", "columns", "files"])
    odd = ["/bin/sh", odd] if field == "command" else odd
    other = {"session": "other", "key": str(chance.random()), "command": ["/bin/sh", "-c", ":"]}
    return wire.message(ref=ref, **SPAWN | other | {field: odd}), [ref]


@pytest.mark.parametrize("seed", seeds(1))
def test_every_request_is_answered_in_order_and_the_stream_is_the_log(termdeck, seed):
    chance, paths = random.Random(seed), termdeck.paths
    keeper = start_keeper(paths)
    server = Server(paths, chance)
    pid = server.ask(**SPAWN)["pid"]
    server.read_until(lambda: output(server.records) == b"ready")
    typed = b"ready"
    for _ in range(3):
        server.socket.close()
        server = Server(paths, chance)
        kept = server.greeting["programs"][0]
        assert (server.greeting["pid"], kept["pid"], kept["exit_code"]) == (keeper, pid, None)
        owed, keys = [], b""
        for ref in range(40):
            frame, refs = nonsense(chance, ref)
            more = chance.randbytes(chance.randrange(50))
            server.send(frame + wire.frame(protocol.INPUT, protocol.HANDLE.pack(1) + more))
            owed, keys = owed + refs, keys + more
        assert server.ask(**SPAWN)["pid"] == pid
        assert [answer["ref"] for answer in server.answers] == owed
        server.read_until(lambda: len(output(server.records)) >= len(keys))  # noqa: B023
        assert server.records == list(read_log(paths.session_folder("echo"), kept["offset"]))
        typed += keys
    server.socket.close()
    assert output(read_log(paths.session_folder("echo"))) == typed
