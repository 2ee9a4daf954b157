"""From Python 3.13 on, a connection that is never closed prints a ResourceWarning."""

import pytest

from tests.harness.waiting import until

# Each connection has a file, with the stack that opened it, until it is closed.
TRACKING = """
import os, sqlite3, traceback

class Tracked(sqlite3.Connection):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.note = os.path.join(os.path.dirname(__file__), "open", os.urandom(8).hex())
        with open(self.note, "w") as note:
            traceback.print_stack(file=note)

    def close(self):
        super().close()
        os.unlink(self.note)

connect = sqlite3.connect
sqlite3.connect = lambda *arguments, **options: connect(*arguments, **options, factory=Tracked)
"""


@pytest.mark.cold
@pytest.mark.slow
def test_commands_and_the_server_close_every_connection(termdeck, tmp_path, monkeypatch):
    notes = tmp_path / "tracking/open"
    notes.mkdir(parents=True)
    (notes.parent / "sitecustomize.py").write_text(TRACKING)
    monkeypatch.setenv("PYTHONPATH", str(notes.parent))
    session = termdeck.new("echo", "wombat")
    assert any(notes.iterdir())
    until(lambda: termdeck.call("transcript search", words=["wombat"]))
    termdeck.call("transcript show", transcript=session)
    termdeck.run("transcript", "list")
    termdeck.run("checkpoint", "list")
    termdeck.run("server", "stop")
    # A stopping server ends the indexer wherever that is, which SQLite allows for.
    stacks = [note.read_text() for note in notes.iterdir()]
    assert [stack for stack in stacks if "indexer.py" not in stack] == []
