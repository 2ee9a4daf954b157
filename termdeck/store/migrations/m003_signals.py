"""Signals, each with its decision."""

STATEMENTS = (
    """CREATE TABLE signal (
        id TEXT PRIMARY KEY,
        session TEXT NOT NULL,
        created_at REAL NOT NULL,
        pending INTEGER NOT NULL,
        origin TEXT NOT NULL,
        content TEXT NOT NULL
    )""",
    "CREATE INDEX signal_by_time ON signal (created_at)",
    "CREATE INDEX signal_pending ON signal (pending) WHERE pending",
)
