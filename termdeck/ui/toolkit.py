"""urwid, of which only what is used gets imported. All of it takes 75 ms and 6 MB."""

from termdeck.core.lean_packages import make_lean

for _package in ("urwid", "urwid.widget", "urwid.display", "urwid.event_loop"):
    make_lean(_package)

import urwid as urwid  # noqa: E402
