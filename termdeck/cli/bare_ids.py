"""A remote session or signal may be named by its id alone, as its own machine prints that."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from termdeck.commands.declaration import Command
from termdeck.commands.routing import ON, may_name_session
from termdeck.core.control import NoServer, Restarting, call_server, reach_server
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import machine_names
from termdeck.core.paths import Paths

_ID = re.compile(r"(sig-|popup-)?[0-9a-f]{8}")


def with_machines(command: Command, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments, with `lab/ID` for each id that only another machine has."""

    def whole(word: Any) -> Any:
        if isinstance(word, tuple):
            return tuple(map(whole, word))
        if not (word and _ID.fullmatch(word) and machine_names(paths := Paths())):
            return word
        with suppress(NoServer, Restarting):
            return _looked_up(paths, word, start=command.needs == "server")
        return word

    names = () if given.get(ON) else [one.name for one in command.params if may_name_session(one)]
    return {**given, **{name: whole(given[name]) for name in names}}


def _looked_up(paths: Paths, word: str, start: bool) -> str:
    from termdeck.store.session_names import has_session

    if has_session(paths.database, word):
        return word
    is_signal = word.startswith("sig-")
    for command, given in [("signals", {})] if is_signal else [("ls", {}), ("ls", {"all": True})]:
        rows: Any = call_server(reach_server(paths, start), command, given)
        ids = [row["id"] for row in rows if row["id"].rpartition("/")[2] == word]
        if len(ids) > 1 and word not in ids:
            raise TermdeckError(f"several machines have `{word}`; type {' or '.join(ids)}")
        if ids:
            return word if word in ids else str(ids[0])
    return word
