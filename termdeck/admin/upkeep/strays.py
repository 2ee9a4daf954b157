"""Give a record to each program that the keeper runs and a replaced database does not know."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import psutil

from termdeck.agents.catalogue import load_profiles, profile_running
from termdeck.agents.profile import SHELL
from termdeck.config.settings import Settings
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord
from termdeck.deck.environment import SESSION_VARIABLE, storable
from termdeck.deck.lifecycle import DEFAULT_SIZE
from termdeck.store.database import Database
from termdeck.store.sessions import load_sessions, save_session


def adopt_strays(paths: Paths, database: Database, settings: Settings) -> None:
    known = {record.id: record for record in load_sessions(database)}
    profiles = load_profiles(settings)
    for id, process in _kept_programs(paths):
        if record := known.get(id):
            # The server finds the program of an open session, and then forgets its stored end.
            save_session(database, replace(record, closed=False))
            continue
        with suppress(psutil.Error):
            # An agent may be a script, and then its interpreter comes first.
            agents = (profile_running(profiles, word) for word in process.cmdline()[:2])
            agent = next((profile.name for profile in agents if profile), SHELL)
            began = process.create_time()
            env = storable(process.environ(), settings, profiles)
            record = SessionRecord(id, f"found-{id}", agent, process.cwd(), began, *DEFAULT_SIZE)
            save_session(database, replace(record, env=env, launches=1))


def _kept_programs(paths: Paths) -> Iterator[tuple[str, psutil.Process]]:
    for keeper in psutil.process_iter(["cmdline"]):
        if (keeper.info["cmdline"] or [""])[-1] != "termdeck.keeper":
            continue
        with suppress(psutil.Error):
            for process in keeper.children():
                with suppress(psutil.Error):
                    id = process.environ().get(SESSION_VARIABLE, "")
                    if re.fullmatch("[0-9a-f]{8}", id) and paths.session_folder(id).is_dir():
                        yield id, process
