"""Prompts, and what is noted about a session to bring it back: drafts, hand-typed agents."""

STATEMENTS = (
    """CREATE TABLE prompt (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        text TEXT NOT NULL,
        key TEXT NOT NULL,
        position INTEGER NOT NULL,
        status TEXT NOT NULL,
        problem TEXT NOT NULL,
        sent_at REAL NOT NULL,
        launch INTEGER NOT NULL,
        offset INTEGER NOT NULL,
        reply TEXT NOT NULL
    )""",
    """CREATE TABLE session_note (
        kind TEXT NOT NULL,
        session TEXT NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (kind, session)
    )""",
)
