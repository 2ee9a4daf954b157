"""Key echo and the server's memory with 50 WebSocket readers, one of them stalled.

    .venv/bin/python -m tests.bench.api

An attached client types into `cat` while a session in another tab prints 100 KB a second. Half of
the readers follow each. The quiet figure is the same scene with no reader. Memory is then read
after a flood, and again after four more, in the stalled reader's session.
"""

import multiprocessing
import os
import random
import select
import selectors
import socket
import statistics
import sys
import time
from base64 import b64encode
from urllib.parse import urlsplit

import psutil

from termdeck.core.tokens import token
from tests.bench.scratch import scratch_product

READERS, KEYS, FLOOD_MB = 50, 300, 10
ECHO_LIMIT, GROWTH_LIMIT_MB = 3, 5
BUSY = f"""if True:
    import select, sys
    line = "0123456789" * 9 + "abcdefghi\\n"
    while True:
        sys.stdout.write(line * 20)
        if select.select([0], [], [], 0.02)[0]:
            name = input()
            sys.stdout.write(line * {FLOOD_MB * 10_000} + name + " is over\\n")
            input()"""


def reader(url, bearer, session):
    """Only the handshake: the frames are counted, not parsed, to leave the CPU to the server."""
    address = urlsplit(url)
    peer = socket.create_connection((address.hostname, address.port))
    peer.sendall(
        f"GET /v1/sessions/{session}/terminal HTTP/1.1\r\nHost: {address.netloc}\r\n"
        f"Authorization: Bearer {bearer}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Key: {b64encode(os.urandom(16)).decode()}\r\n"
        "Sec-WebSocket-Version: 13\r\n\r\n".encode()
    )
    assert b" 101 " in peer.recv(64)
    return peer


def read_all(peers, received):
    os.nice(10)
    selector = selectors.DefaultSelector()
    for place, peer in enumerate(peers):
        selector.register(peer, selectors.EVENT_READ, place)
    while True:
        for key, _ in selector.select():
            data = key.fileobj.recv(1 << 20)
            assert data, "the server dropped a reader"
            received[key.data] += len(data)


def echoes(console):
    """Milliseconds from each key to its echo: the median and the 95th percentile."""
    pauses, times = random.Random(1), []
    for number in range(KEYS):
        key = "αβγδεζηθικλ"[number % 11].encode()
        while select.select([console.master], [], [], pauses.uniform(0.02, 0.04))[0]:
            os.read(console.master, 1 << 16)
        began, seen = time.perf_counter(), b""
        os.write(console.master, key)
        while key not in seen:
            assert select.select([console.master], [], [], 10)[0], "no echo"
            seen += os.read(console.master, 1 << 16)
        times.append((time.perf_counter() - began) * 1000)
        os.write(console.master, b"\x7f")
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def measure(termdeck):
    url = termdeck.call("server http", address="127.0.0.1:0")
    server = psutil.Process(termdeck.call("server status")["pid"])
    typed = termdeck.new("sh", "-c", "echo ready; exec cat")
    busy = termdeck.python(BUSY, tab=True, no_focus=True)
    console = termdeck.attach()
    console.see("ready")
    console.reading.clear()
    time.sleep(3)
    quiet = echoes(console)

    bearer = token(termdeck.paths, read_only=True)
    stalled, *peers = (reader(url, bearer, (busy, typed)[n % 2]) for n in range(READERS))
    forking = multiprocessing.get_context("fork")
    received = forking.Array("q", len(peers), lock=False)
    reading = forking.Process(target=read_all, args=(peers, received), daemon=True)
    reading.start()
    loaded = echoes(console)

    sizes = []
    for number in range(5):
        termdeck.call("send", session=busy, text=f"flood {number}", enter=True)
        termdeck.see(busy, f"abcdefghi\nflood {number} is over")
        time.sleep(0.5)
        sizes.append(server.memory_info().rss / (1 << 20))
        termdeck.call("send", session=busy, enter=True)
    assert reading.is_alive() and min(received) > 0
    reading.kill()
    stalled.close()

    for name, without, beside in zip(("median", "p95"), quiet, loaded, strict=True):
        print(f"key echo, {name}: {without:.2f} ms quiet, {beside:.2f} ms with readers,", end=" ")
        print(f"{beside / without:.2f} times")
    print(f"server memory after each {FLOOD_MB} MB:", ", ".join(f"{one:.1f}" for one in sizes))
    print(f"the readers took {sum(received) >> 20} MB")
    return loaded[0] > ECHO_LIMIT * quiet[0] or sizes[-1] - sizes[0] > GROWTH_LIMIT_MB


def main():
    with scratch_product() as termdeck:
        return measure(termdeck)


if __name__ == "__main__":
    sys.exit(main())
