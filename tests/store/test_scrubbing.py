import json

from termdeck.core.secrets import MASK
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.scrubbing import scrub
from termdeck.store.session_notes import load_notes, save_note


def test_a_backup_of_format_7_is_scrubbed_and_keeps_what_is_unsent(paths):
    old = open_database(paths.database, MIGRATIONS[:7])
    typed = {"command": ["aider", "--api-key", "sesame"], "env": {"ACME": "sesame"}}
    save_note(old, "guest", "api", typed)
    for status, text in (("finished", "TOKEN=sesame make"), ("queued", "TOKEN=unsent make")):
        old.execute_sql(
            "INSERT INTO prompt VALUES (NULL, 'api', ?, '\"\"', 0, ?, '\"\"', 0, 0, 0, '\"\"')",
            (json.dumps(text), status),
        )
    old.execute_sql(
        "INSERT INTO checkpoint_turn (root, session, snapshot, snapshot_at, label, shared)"
        " VALUES ('/', 'api', '', 0, 'TOKEN=sesame make', 0)"
    )

    scrub(old, lambda env: {})

    kept = b"".join(path.read_bytes() for path in paths.data.glob("termdeck.db*"))
    assert (b"sesame" in kept, b"TOKEN=unsent" in kept) == (False, True)
    assert load_notes(old, "guest")["api"]["command"] == ["aider", "--api-key", MASK]
    old.close()
