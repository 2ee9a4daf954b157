"""An import succeeds, and writes only where it should; or it says why not, and writes nothing."""

import io
import json
import zipfile
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termdeck.commands.context import Context
from termdeck.commands.handlers.bundles import bundle_import
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.sessions import load_sessions
from tests.harness.fuzzing import examples
from tests.server.odd_arguments import JSON, TEXTS

pytestmark = pytest.mark.fuzz

LOG = "01a2ab2a-9e8a-7140-b3c6-11f0324c8fb2.jsonl"
ODD = st.sampled_from([*TEXTS, "..", "../up", "/"]) | JSON
SESSION = {"id": "a", "name": "a", "agent": "claude", "folder": ".", "was_in": "/old"} | {
    "log_format": "claude",
    "logs": [LOG],
    "command": ["claude"],
    **dict.fromkeys(("model", "permission", "image"), ""),
}
TAB = {"root": "a", "name": "one"}
MANIFEST = {"format": 1, "folder": "/old", "project": "shop", "worktrees": [{"path": "/w"}]}
LINES = st.lists(JSON | st.fixed_dictionaries({"cwd": ODD}) | st.just(["cwd"]), max_size=3)


def changes(table):
    return st.dictionaries(
        st.sampled_from(list(table)), ODD | st.lists(ODD, max_size=1), max_size=1
    )


def packed(manifest=(), session=(), tab=(), lines=()):
    whole = MANIFEST | {"sessions": [SESSION | dict(session)], "tabs": [TAB | dict(tab)]}
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr(zipfile.ZipInfo("manifest.json"), json.dumps(whole | dict(manifest)))
        bundle.writestr(zipfile.ZipInfo("0/transcript.md"), "said", zipfile.ZIP_DEFLATED)
        bundle.writestr(zipfile.ZipInfo(f"0/{LOG}"), "\n".join(map(json.dumps, lines)))
    return data.getvalue()


@st.composite
def damaged(draw):
    data = bytearray(packed())
    for _ in range(draw(st.integers(1, 3))):
        data[-draw(st.integers(1, len(data)))] = draw(st.sampled_from([0, 1, 0x7F, 0xFF]))
    return bytes(data)


BUNDLES = st.one_of(
    damaged(),
    st.builds(packed, manifest=changes(MANIFEST)),
    st.builds(packed, session=changes(SESSION), lines=LINES),
    st.builds(packed, session=st.sampled_from([{"was_in": ""}, {"was_in": "/"}]), lines=LINES),
    st.builds(packed, tab=changes(TAB)),
)


def test_any_bundle(paths, tmp_path):
    database, numbers = open_database(paths.database, MIGRATIONS), count()

    @settings(max_examples=examples(40))
    @given(BUNDLES)
    def imported(data):
        root = tmp_path / str(next(numbers))
        (code := root / "code").mkdir(parents=True)
        (file := tmp_path / "bundle.zip").write_bytes(data)
        for table in ("session", "document"):
            database.execute_sql(f"DELETE FROM {table}")
        context = Context(paths, str(code), {"HOME": str(root / "home")})
        try:
            (arrived,) = bundle_import(context, str(file), None)["sessions"]
        except TermdeckError as error:
            assert "no usable bundle" in str(error)
            assert (list(root.rglob("*")), load_sessions(database)) == ([code], [])
            return
        (written,) = (path for path in root.rglob("*") if path.is_file())
        assert (written.name, written.parents[1]) == (LOG, root / "home/.claude/projects")
        assert (arrived["cwd"], arrived["name"]) == (str(code), one_line(arrived["name"]))
        assert len(load_sessions(database)) == 1

    imported()
    database.close()
