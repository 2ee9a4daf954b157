"""What a watch leaves in the store, so that the next server goes on without repeating anything."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.store.documents import save_document

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T", bound="DataclassInstance")

REQUEST_ORIGIN = "request"
MARKER_ORIGIN = "marker"
"""A pending signal's origin is one of these, then its program's key, joined by colons."""


class WatchMemory:
    """One flat document. Each part of a watch owns some of its keys, as a dataclass."""

    def __init__(self, deck: Deck, session: Session, stored: Mapping[str, Any]) -> None:
        self._store, self._document, self._stored = deck.store, memory_document(session), stored
        self._sections: list[object] = []

    def section(self, kind: type[T]) -> T:
        names = self._stored.keys() & {field.name for field in fields(kind)}
        section = kind(**{name: self._stored[name] for name in names})
        self._sections.append(section)
        return section

    def save(self) -> None:
        values = {name: value for one in self._sections for name, value in vars(one).items()}
        self._store.later(save_document, self._document, values)


def memory_document(session: Session) -> str:
    return f"watch/{session.id}"
