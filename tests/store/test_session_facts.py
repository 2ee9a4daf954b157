from dataclasses import replace

from termdeck.core.session import Image, SessionRecord, State, TypedAgent
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.session_notes import load_notes, save_note
from termdeck.store.sessions import load_sessions, save_session

FOLDER = "/tmp/caf\udce9"
TYPED = {"agent": "claude", "command": ["claude"], "cwd": FOLDER, "env": {}, "conversation": "c"}
NOTES = {
    "image": "registry.example/tools:1",
    "image-with-key": True,
    "container": ["docker", "rm", "-f", "termdeck-full-1"],
    "guest": TYPED,
    "log-homes": [{"HOME": FOLDER}, {"HOME": "/second"}],
    "used-conversation": "123",
    "fork": ["parent", None],
    "state-since": {"idle": 1700000000.25},
    "composer": "half a thought",
}


def test_the_notes_of_format_7_become_fields(paths, opened):
    old = open_database(paths.database, MIGRATIONS[:7])
    for number, id in enumerate(["full", "image", "bare"]):
        old.execute_sql(
            "INSERT INTO session (id, name, agent, cwd, created_at, columns, lines, named, command,"
            " env, launches, failure, interrupted, closed)"
            " VALUES (?, ?, 'shell', '\"/\"', ?, 80, 24, 0, '[]', '{}', 0, '', 0, 0)",
            (id, id, number),
        )
    for kind, content in NOTES.items():
        save_note(old, kind, "full", content)
    save_note(old, "image", "image", "alpine")
    old.close()

    database = opened(paths.database, MIGRATIONS)
    full, image, bare = load_sessions(database)
    assert bare == SessionRecord("bare", "bare", "shell", "/", 2, 80, 24)
    assert image == replace(bare, id="image", name="image", created_at=1, image=Image("alpine"))
    assert full == replace(
        SessionRecord("full", "full", "shell", "/", 0, 80, 24),
        image=Image(NOTES["image"], with_key=True),
        container_removal=NOTES["container"],
        typed_agent=TypedAgent(**TYPED),
        log_homes=NOTES["log-homes"],
        used_conversation="123",
        fork_parent="parent",
        last_state=State.IDLE,
        last_state_since=1700000000.25,
    )
    assert [kind for kind in NOTES if load_notes(database, kind)] == ["composer"]
    save_session(database, full)
    assert load_sessions(database)[0] == full


def test_a_session_of_format_11_gains_an_empty_topic(paths, opened):
    old = open_database(paths.database, MIGRATIONS[:11])
    old.execute_sql(
        "INSERT INTO session (id, name, agent, cwd, created_at, columns, lines, named, command,"
        " env, launches, failure, interrupted, closed)"
        " VALUES ('a', 'claude-2', 'claude', '\"/\"', 1, 80, 24, 0, '[]', '{}', 0, '', 0, 0)"
    )
    old.close()
    (record,) = load_sessions(opened(paths.database, MIGRATIONS))
    assert (record.topic, record.task, record.label) == ("", "", "claude-2")
