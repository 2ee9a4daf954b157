import sys
from contextlib import closing

from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.session_notes import load_notes
from tests.deck.restore.rebooting import await_stored, stored_bytes

ASKS = "import getpass; getpass.getpass('Password for postgres: '); input('> ')"


def test_a_password_is_no_draft_even_if_the_screen_holds_the_same_word(termdeck):
    termdeck.configure(f'[agents.asker]\nprogram = "{sys.executable}"')
    sessions = [termdeck.new("-c", ASKS, agent="asker") for _ in range(3)]
    for session, password in zip(sessions, ["sesame", "postgres", "other\r"], strict=True):
        termdeck.see(session, "Password")
        termdeck.call("send", session=session, text=password)
    termdeck.see(sessions[2], ">")
    termdeck.call("send", session=sessions[2], text="half a thought")
    await_stored(termdeck, sessions[2], "half a thought")
    termdeck.run("server", "stop")
    with closing(open_database(termdeck.paths.database, MIGRATIONS)) as database:
        assert load_notes(database, "draft") == {sessions[2]: "half a thought"}
    assert b"sesame" not in stored_bytes(termdeck)
