"""The main database's history. Append to it; a released migration never changes."""

from termdeck.store.migrations import m001_deck, m002_checkpoints

MIGRATIONS = (m001_deck.STATEMENTS, m002_checkpoints.STATEMENTS)
