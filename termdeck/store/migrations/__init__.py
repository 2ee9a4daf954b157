"""The main database's history: `mNNN_*.py`, in order. A released migration never changes."""

from termdeck.core.discovery import modules_of

MIGRATIONS = tuple(module.STATEMENTS for module in modules_of(__name__))
