"""Keep the transcript database under its cap, by removing the oldest output of plain programs."""

from termdeck.store.database import Database, writing
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_forgetting import scrub
from termdeck.store.transcript_schema import connection, entry_from, entry_id, rows
from termdeck.store.transcript_space import used_bytes

_SPARED_SHARE = 1 / 8
"""The share of the cap that the newest output keeps, even if conversations fill all the rest."""
_SLACK = 0.9
"""Removing rewrites a part of the index, so it frees more than is needed now."""


def keep_under(database: Database, cap: int) -> list[str]:
    """Returns the transcripts that lost text."""
    spared = int(cap * _SPARED_SHARE)
    if used_bytes(database) <= cap or _output_characters(database) <= spared:
        return []
    shortened: list[str] = []
    while (excess := used_bytes(database) - int(cap * _SLACK)) > 0:
        removable = _output_characters(database) - int(spared * _SLACK)
        if not (given_up := _give_up_oldest(database, min(removable, max(excess, cap // 50)))):
            break
        shortened += given_up
        scrub(database)
    return list(dict.fromkeys(shortened))


def _output_characters(database: Database) -> int:
    return int(rows(database, "SELECT total(characters) FROM conversation WHERE plain")[0][0])


def _give_up_oldest(database: Database, characters: int) -> list[str]:
    """Move each transcript's start past that much text. `scrub` then removes it."""
    oldest = """SELECT number, id, start, stop, characters FROM conversation
        WHERE plain AND start < stop ORDER BY updated_at"""
    shortened = []
    with writing(database):
        for number, id, start, stop, held in rows(database, oldest):
            if characters <= 0:
                break
            if held > characters:
                stop, held = _first_entries(database, number, start, stop, characters)
            connection(database).execute(
                """UPDATE conversation SET start = ?, characters = characters - ?, needs_scrub = 1
                WHERE number = ?""",
                (stop, held, number),
            )
            characters -= held
            shortened.append(id)
    return shortened


def _first_entries(
    database: Database, number: int, start: int, stop: int, characters: int
) -> tuple[int, int]:
    """The position at which that many characters are passed, and exactly how many are."""
    passed = 0
    ids = (entry_id(number, start), entry_id(number, stop))
    found = StoredEntries(database, number).select("WHERE id >= ? AND id < ? ORDER BY id", ids)
    for entry in map(entry_from, found):
        passed += len(entry.text)
        if passed >= characters:
            return entry.position + 1, passed
    return stop, passed
