import os
import sqlite3
from contextlib import closing

import pytest

from termdeck.core.files import replace_file, sqlite_uri


def test_a_file_keeps_its_permissions_and_a_new_one_gets_those_asked_for(tmp_path):
    replace_file(path := tmp_path / "file", b"one", mode=0o600)
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o751)
    replace_file(path, b"two", durable=True, mode=0o600)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"two", 0o751)


def test_no_draft_is_left_by_a_failure_or_after_a_kill(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError):
        replace_file(tmp_path / "folder", b"text")
    (tmp_path / ".file.termdeck").write_bytes(b"half of an earlier write")
    replace_file(tmp_path / "file", b"text")
    assert sorted(os.listdir(tmp_path)) == ["file", "folder"]


def test_a_database_with_any_name_is_opened_and_none_is_created(tmp_path):
    path = tmp_path / "a b?c#d%41 é\udcff.db"
    with pytest.raises(sqlite3.OperationalError):
        sqlite3.connect(sqlite_uri(path, "rw"), uri=True)
    path.touch()
    with closing(sqlite3.connect(sqlite_uri(path, "rw"), uri=True)) as connection:
        connection.execute("PRAGMA user_version = 1")
    assert path.stat().st_size
