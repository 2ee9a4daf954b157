from concurrent.futures import ThreadPoolExecutor

import pytest

from termdeck.core.discovery import modules_of
from termdeck.store.backups import backups_of
from termdeck.store.database import StoreError, open_database

FIRST = ("CREATE TABLE note (text TEXT)", "INSERT INTO note VALUES ('kept')")
SECOND = ("ALTER TABLE note ADD COLUMN seen INTEGER DEFAULT 1",)


def notes(database):
    return database.execute_sql("SELECT * FROM note").fetchall()


def test_a_migration_keeps_the_data_and_a_backup(paths, opened):
    open_database(paths.database, [FIRST]).close()
    assert notes(opened(paths.database, [FIRST, SECOND])) == [("kept", 1)]
    (backup,) = backups_of(paths.database)
    assert notes(opened(backup.path, [FIRST])) == [("kept",)]


def test_a_failed_migration_changes_nothing(paths, opened):
    open_database(paths.database, [FIRST]).close()
    with pytest.raises(StoreError):
        open_database(paths.database, [FIRST, ("DELETE FROM note", "NONSENSE")])
    assert notes(opened(paths.database, [FIRST])) == [("kept",)]


def test_a_newer_database_is_refused_untouched(paths):
    open_database(paths.database, [FIRST, SECOND]).close()
    before = paths.database.read_bytes()
    with pytest.raises(StoreError, match="newer termdeck"):
        open_database(paths.database, [FIRST])
    assert paths.database.read_bytes() == before


def test_migrations_are_numbered_without_a_gap():
    names = [
        module.__name__.rpartition(".")[2] for module in modules_of("termdeck.store.migrations")
    ]
    assert [int(name[1:4]) for name in names] == list(range(1, len(names) + 1))


def test_many_openers_migrate_once(paths, opened):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: open_database(paths.database, [FIRST, SECOND]).close(), range(8)))
    assert notes(opened(paths.database, [FIRST, SECOND])) == [("kept", 1)]
