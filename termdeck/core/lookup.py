"""Find a session by what the user typed."""

from collections.abc import Collection

from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line, suggestion


class NoSuchSession(TermdeckError):
    pass


def find_record(records: Collection[SessionRecord], word: str) -> SessionRecord:
    """By id, then name, then unique id prefix. Among namesakes, the open or newest wins."""
    exact = [r for r in records if r.id == word] or [r for r in records if r.name == word]
    if exact:
        return max(exact, key=lambda record: (not record.closed, record.created_at))
    matches = [record for record in records if word and record.id.startswith(word)]
    matches = [record for record in matches if not record.closed] or matches
    if len(matches) == 1:
        return matches[0]
    if matches:
        ids = ", ".join(record.id for record in matches[:5])
        raise TermdeckError(f"`{word}` begins several sessions' ids ({ids}); type more of it")
    cure = suggestion(word, (record.name for record in records if not record.closed))
    raise NoSuchSession(f"no session `{one_line(word)}`; {cure}`termdeck ls --all` lists them")
