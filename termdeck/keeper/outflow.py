"""Take programs' output from their ptys to their logs, and on to the server."""

import time
from collections.abc import Callable
from functools import partial

from termdeck.core import wire
from termdeck.keeper import protocol
from termdeck.keeper.pacing import BATCH, LONGEST_REST_SECONDS
from termdeck.keeper.polling import READ, WRITE, Poller, print_fault
from termdeck.keeper.program import Program

_FINAL_READS = 256
"""Bounds the draining of an ended program's pty, which a child may go on filling."""


class Outflow:
    def __init__(self, poller: Poller, send: Callable[[bytes], None]) -> None:
        self._poller, self._send = poller, send
        self._gathering: dict[Program, None] = {}
        """Those that have printed since their last beat, in order."""
        self._paced: set[Program] = set()
        self.has_server = False

    def watch(self, program: Program) -> None:
        if program.exit_code is not None:
            return
        held = self.has_server and program.log.offset - program.consumed > protocol.WINDOW
        events = (0 if held else READ) | (WRITE if program.unwritten else 0)
        paced = not program.unwritten and program.pace.can_wait(time.monotonic())
        (self._paced.add if paced else self._paced.discard)(program)
        serve = partial(self._serve, program)
        self._poller.watch(program.fd, 0 if program.hung_up else events, serve, paced)

    def record(self, program: Program, kind: int, payload: bytes) -> None:
        """Log and send something that is not output, after all the output that has been read."""
        self._pass_on(program)
        self._record(program, kind, payload)

    def finish(self, program: Program) -> None:
        """Take the last of what an ended program has printed."""
        for _ in range(_FINAL_READS):
            if not (data := program.read()):
                break
            program.gathered += data
            self._pass_on(program)
        self._pass_on(program)
        self._paced.discard(program)
        self._poller.watch(program.fd, 0, partial(self._serve, program))

    def set_pace(self, program: Program, seconds: float) -> None:
        program.pace.asked = seconds
        self._pass_on(program)
        self.watch(program)

    def pass_on_due(self, everything: bool = False) -> float | None:
        """Call at the end of each rest. Returns how long to rest next, if more output is likely."""
        if not self._gathering:
            return None
        programs, self._gathering = self._gathering, {}
        now, rest = time.monotonic(), LONGEST_REST_SECONDS
        for program in programs:
            beat = program.pace.beat(now)
            rest = min(rest, beat)
            try:
                if everything or program.pace.take_turn(now, beat, program.gathered):
                    self._pass_on(program)
                elif program.gathered:
                    self._gathering[program] = None
                self.watch(program)
            except Exception:
                print_fault()
        for program in [one for one in self._paced if not one.pace.can_wait(now)]:
            self.watch(program)  # It has fallen silent, and may next print anything.
        return rest

    def _serve(self, program: Program, events: int) -> None:
        if program.exit_code is not None:
            return
        if events & READ and (data := program.read()):
            program.gathered += data
            if program.pace.is_awaited(data) or len(program.gathered) >= BATCH:
                self._pass_on(program)
            else:
                self._gathering[program] = None
                if events == READ and not program.hung_up:
                    return  # How it is watched is settled at the end of the rest.
        if events & WRITE:
            program.write()
        self.watch(program)

    def _pass_on(self, program: Program) -> None:
        if gathered := program.gathered:
            program.gathered = bytearray()
            self._record(program, protocol.OUTPUT, gathered)

    def _record(self, program: Program, kind: int, payload: bytes | bytearray) -> None:
        log = program.log
        failed_before = log.failure
        log.append(kind, payload)
        if self.has_server:
            position = protocol.POSITION.pack(program.handle, log.offset)
            self._send(wire.frame(kind, position + payload))
        if log.failure and not failed_before:
            self._send(wire.message(event="log-failed", handle=program.handle, reason=log.failure))
