"""What direct keys add to a key's echo, as ratios to a deck that has none.

One deck is measured, and its config is changed between rounds, so all share the machine's load.
"""

import os
import select
import statistics
import subprocess
import time
from functools import partial

from termdeck.config.keymap import default_modes
from tests.bench.scratch import scratch_product
from tests.harness.product import PROGRAM

ECHO = """
import itertools, os, tty
tty.setraw(0)
for glyph in itertools.cycle("①②③"):
    os.write(1, f"\\r{glyph}".encode())
    os.read(0, 1)
"""
GLYPHS = [glyph.encode() for glyph in "①②③"]
ROUNDS, KEYS_A_ROUND = 12, 50


def every_action_direct():
    """Far more than anyone binds."""
    actions = [one.action for one in default_modes()["deck"].bindings if one.action != "zoom"]
    lines = (f'{action} = "alt+{chr(0x4E00 + n)}"' for n, action in enumerate(actions))
    passing = '[keys.passthrough]\n"ctrl+h" = ["vim", "python*"]'
    return "\n".join(["[keys.direct]", 'zoom = "ctrl+h"', *lines, passing])


def echo_time(terminal, key):
    began, seen = time.perf_counter(), b""
    os.write(terminal, key)
    while not any(glyph in seen for glyph in GLYPHS):
        seen += os.read(terminal, 1 << 16)
    return time.perf_counter() - began


def drain(terminal, seconds):
    while select.select([terminal], [], [], seconds)[0]:
        os.read(terminal, 1 << 16)


def main():
    cases = {
        "no direct keys": ("", b"x"),
        "no direct keys, again": ("", b"x"),
        "Ctrl+H, with no direct keys": ("", b"\b"),
        "a letter, with every action on a direct key": (every_action_direct(), b"x"),
        "Ctrl+H, as a direct key that passes through": (every_action_direct(), b"\b"),
    }
    times = {name: [] for name in cases}
    with scratch_product() as termdeck:
        termdeck.python(ECHO, name="echo")
        terminal, its_side = os.openpty()
        client = subprocess.Popen([PROGRAM], preexec_fn=partial(os.login_tty, its_side))
        drain(terminal, 3)
        for _ in range(ROUNDS):
            for name, (config, key) in cases.items():
                termdeck.configure(config)
                termdeck.call("server reload")
                drain(terminal, 0.2)
                for _ in range(KEYS_A_ROUND):
                    times[name].append(echo_time(terminal, key))
                    drain(terminal, 0.01)
        client.kill()
    base = statistics.median(times["no direct keys"])
    for name, samples in times.items():
        median = statistics.median(samples)
        print(f"{name}: {median * 1000:.2f} ms, {median / base:.2f} times")


if __name__ == "__main__":
    main()
