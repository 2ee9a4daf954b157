"""The program of each soak session: `counter.py FOLDER NAME BURST`.

It prints numbered lines, and BURST of them at once now and then, until FOLDER/stop exists. Then it
writes its last number and its slowest write to FOLDER/NAME, and waits.
"""

import os
import sys
import termios
import time

PAUSE_SECONDS = 0.25
PAUSES_A_BURST = 60
FIRST_LINES = 400
"""Enough to fill the scrollback, so that filling it is not taken for a leak."""


def print_line(number):
    """Colours, a wide character and a split write leave the parser in the middle of things."""
    line = f"\x1b[3{number % 8}m<{number}漢>\x1b[0m\n".encode()
    cut, began = number % len(line), time.monotonic()
    for piece in (line[:cut], line[cut:]):
        while piece:
            piece = piece[os.write(1, piece) :]
    return time.monotonic() - began


def main(folder, name, burst):
    modes = termios.tcgetattr(0)
    modes[3] &= ~termios.ECHO
    termios.tcsetattr(0, termios.TCSANOW, modes)
    number, pauses, slowest, due = 0, 0, 0.0, FIRST_LINES
    while not os.path.exists(f"{folder}/stop"):
        for _ in range(due):
            number += 1
            slowest = max(slowest, print_line(number))
        time.sleep(PAUSE_SECONDS)
        pauses += 1
        due = 1 if pauses % PAUSES_A_BURST else int(burst)
    with open(f"{folder}/{name}.partial", "w") as report:
        report.write(f"{number} {slowest}")
    os.rename(f"{folder}/{name}.partial", f"{folder}/{name}")
    while os.read(0, 100):
        pass


if __name__ == "__main__":
    main(*sys.argv[1:])
