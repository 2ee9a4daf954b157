import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from termdeck.agents.logs.formats import LOG_FORMATS
from termdeck.core.errors import TermdeckError
from termdeck.deck.containers.agent_logs import bring_in, container_home, log_home, log_mounts

ID = str(uuid.uuid4())


@pytest.fixture
def home(tmp_path):
    return {"HOME": str(tmp_path / "home")}


def write(path, text="{}\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_no_folder_with_other_projects_conversations_goes_in(paths, home):
    mounted = [path for name in LOG_FORMATS for path in log_mounts(name, "/shop", "", home)]
    assert mounted and all("shop" in path.name for path in mounted)
    assert log_home("opencode", paths, home) == {"HOME": str(container_home(paths))}
    began_in = write(LOG_FORMATS["claude"].folder("/gone", home) / f"{ID}.jsonl").parent
    assert log_mounts("claude", "/shop", ID, home)[began_in] == began_in


def test_a_conversation_from_outside_is_copied_in_once_and_alone(paths, home):
    sessions, name = Path(".codex/sessions/2026/01/02"), "rollout-2026-01-02T03-04-05-{}.jsonl"
    for id in (ID, uuid.uuid4()):
        write(home["HOME"] / sessions / name.format(id))
    bring_in("codex", ID, "/shop", paths, [home])
    (copy,) = (container_home(paths) / sessions).iterdir()
    assert (copy.name, copy.read_text()) == (name.format(ID), "{}\n")
    write(copy, "{}\n{}\n")
    bring_in("codex", ID, "/shop", paths, [home])
    assert copy.read_text() == "{}\n{}\n"


def test_nothing_is_copied_through_a_link_in_the_containers_home(paths, home, tmp_path):
    write(LOG_FORMATS["ralph"].folder("/shop", home) / f"{ID}.jsonl")
    container_home(paths).mkdir(parents=True)
    (container_home(paths) / ".local").symlink_to(tmp_path)
    with pytest.raises(TermdeckError, match="remove the link"):
        bring_in("ralph", ID, "/shop", paths, [home])


def test_a_conversation_in_the_users_own_database_stays_there(paths, home):
    database = write(LOG_FORMATS["opencode"].folder("/shop", home) / "opencode.db", "")
    with closing(sqlite3.connect(database)) as opened:
        opened.executescript(
            "CREATE TABLE session (id, parent_id, time_updated);"
            "CREATE TABLE message (id, session_id, time_updated);"
            "INSERT INTO session VALUES ('ses_1', NULL, 1)"
        )
    with pytest.raises(TermdeckError, match="which no container gets"):
        bring_in("opencode", "ses_1", "/shop", paths, [home])
