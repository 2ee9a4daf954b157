"""The two SQLite databases. This is the only package that imports peewee.

`termdeck.db` holds sessions, signals, prompts, projects, checkpoints, runs and small documents.
Each has a module here with its row models, and with functions that take a `Database` and
save or load plain records, so no model leaves the package. `migrations/` is the schema's history.
`database` opens and migrates a file, and `backups` copies and restores it. `rows` is the quick way
to write or read rows.

`transcripts.db` holds conversations and their full-text index, in the `transcript_*` modules.
They are written in SQL, for speed. It is a separate file because it is large, is written by
indexing processes, and must keep no backup of what the user has told it to forget.

Several processes use both files at once. So every write goes through `database.writing`, which
waits for the lock, and every read through `database.explained`, which turns SQLite's errors into
messages. Every call blocks: the server uses the main database from one thread of its own.

`settings` and `session_names` use `sqlite3` directly, since short commands and shell completion
cannot afford to import peewee.
"""
