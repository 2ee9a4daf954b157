"""Sessions, and small documents such as the layout."""

STATEMENTS = (
    """CREATE TABLE session (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        agent TEXT NOT NULL,
        cwd TEXT NOT NULL,
        created_at REAL NOT NULL,
        columns INTEGER NOT NULL,
        lines INTEGER NOT NULL,
        named INTEGER NOT NULL,
        command TEXT NOT NULL,
        model TEXT,
        permission TEXT,
        env TEXT NOT NULL,
        conversation TEXT,
        launches INTEGER NOT NULL,
        ended_at REAL,
        exit_code INTEGER,
        end_reason TEXT,
        failure TEXT NOT NULL,
        interrupted INTEGER NOT NULL,
        closed INTEGER NOT NULL
    )""",
    "CREATE TABLE document (name TEXT PRIMARY KEY, content TEXT NOT NULL)",
)
