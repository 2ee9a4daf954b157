import json
from dataclasses import asdict

from termdeck.plans.drafting.draft_files import Authors, Draft, DraftFiles
from termdeck.server.scrubbing import _scrub_files


def test_only_a_draft_that_holds_a_secret_is_written_again(paths):
    """The server may be saving a new one just then."""
    authors = Authors(agent_command="TOKEN=sesame ./agent")
    old, new = (Draft(id, "Title", "Goal", "/", 0, authors) for id in ("old", "new"))
    for draft in old, new:
        DraftFiles(paths).save(draft)
    old_file, new_file = (paths.data / "drafts" / id / "draft.json" for id in ("old", "new"))
    old_file.write_text(json.dumps(asdict(old)))
    inode = new_file.stat().st_ino

    _scrub_files(paths, ())

    assert "sesame" not in old_file.read_text() and "./agent" in old_file.read_text()
    assert new_file.stat().st_ino == inode
