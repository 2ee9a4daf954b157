"""A far end that says what a test has written: `scripted_machine.py FOLDER WORDS...`.

FOLDER/script.json may hold `hello`, fields for the greeting; and `replies`, for each command the
messages that answer it. `raw` is a file that is sent as it is after the first ping. Whatever this
end is told is added to FOLDER/heard, a line for each message.
"""

import json
import os
import struct
import sys
import time
from pathlib import Path


def send(stream, fields):
    payload = struct.pack("!I", stream) + json.dumps(fields).encode()
    write(struct.pack("!BI", 4, len(payload)) + payload)


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def main(folder):
    script = json.loads((folder / "script.json").read_text())
    replies, raw = script.get("replies", {}), script.get("raw")
    write(b"\0termdeck link\0")
    commands = {"machine watch": [], "machine screen": ["id"]} | script.get("commands", {})
    hello = {"protocol": 1, "version": "9.9", "identity": "scripted", "now": time.time()}
    send(0, hello | {"commands": commands} | script.get("hello", {}))
    while head := sys.stdin.buffer.read(9):
        _, length, stream = struct.unpack("!BII", head)
        message = json.loads(sys.stdin.buffer.read(length - 4))
        with (folder / "heard").open("a") as heard:
            print(json.dumps(message), file=heard)
        if "ping" in message:
            send(0, {"pong": message["ping"], "now": time.time() + script.get("clock_ahead", 0)})
            if raw and os.path.exists(raw):
                write(Path(raw).read_bytes())
        elif "call" in message:
            for reply in replies.get(message["call"]["command"], []):
                send(reply.pop("stream", stream), reply)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
