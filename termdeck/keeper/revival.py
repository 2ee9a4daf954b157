"""Start a server again that has died, so that plans go on with nobody there."""

import time
from collections.abc import Mapping, Sequence

from termdeck.core.daemon import start_daemon
from termdeck.core.locks import is_locked
from termdeck.core.paths import Paths

DELAYS = (3, 5, 10, 30, 60, 120, 300, 600)
"""Seconds before each try. The first lets a client, systemd or launchd do it instead."""
STEADY_SECONDS = 300
"""A server that has lasted this long was not failing at its start, so the tries begin anew."""


class Revival:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._command: Sequence[str] = ()
        self._env: Mapping[str, str] = {}
        self._tries = 0
        self._server_since = 0.0
        self.due: float | None = None
        """When to call `start_server`, by `time.monotonic`."""

    def arm(self, command: Sequence[str], env: Mapping[str, str], now: float) -> None:
        """A server says how to start it. One that stops on purpose gives no command."""
        self._command, self._env, self._server_since, self.due = command, env, now, None
        if not command:
            self._tries = 0

    def server_left(self, now: float) -> None:
        if self.due is None:
            if self._server_since and now - self._server_since > STEADY_SECONDS:
                self._tries = 0
            self._server_since = 0.0
            self._schedule(now)

    def start_server(self) -> None:
        """The next try stays due until a server arms this again."""
        self._tries += 1
        self._schedule(time.monotonic())
        try:
            if not is_locked(self._paths.server_lock):
                print(f"the server has died; starting it again (try {self._tries})", flush=True)
                start_daemon(self._command, self._paths.server_log, self._env)
        except OSError:
            return  # The disk is full, or termdeck is being reinstalled.

    def _schedule(self, now: float) -> None:
        tries_left = self._command and self._tries < len(DELAYS)
        self.due = now + DELAYS[self._tries] if tries_left else None
