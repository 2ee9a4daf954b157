"""Checkpoints."""

STATEMENTS: tuple[str, ...] = (
    """CREATE TABLE checkpoint_workspace (
        root BLOB PRIMARY KEY,
        last_number INTEGER NOT NULL DEFAULT 0,
        seen TEXT NOT NULL DEFAULT '',
        skip_reason TEXT NOT NULL DEFAULT '',
        skip_at REAL NOT NULL DEFAULT 0,
        skip_limits TEXT NOT NULL DEFAULT ''
    )""",
    """CREATE TABLE checkpoint (
        root BLOB NOT NULL,
        number INTEGER NOT NULL,
        kind TEXT NOT NULL,
        snapshot TEXT NOT NULL,
        created_at REAL NOT NULL,
        name TEXT NOT NULL,
        label TEXT NOT NULL,
        session TEXT NOT NULL,
        shared INTEGER NOT NULL,
        conversation TEXT,
        place TEXT,
        base INTEGER,
        files INTEGER NOT NULL,
        added INTEGER NOT NULL,
        removed INTEGER NOT NULL,
        paths BLOB NOT NULL,
        PRIMARY KEY (root, number)
    )""",
    "CREATE UNIQUE INDEX checkpoint_name ON checkpoint (root, name) WHERE name != ''",
    """CREATE TABLE checkpoint_turn (
        root BLOB NOT NULL,
        session TEXT NOT NULL,
        snapshot TEXT NOT NULL,
        snapshot_at REAL NOT NULL,
        started_at REAL,
        label TEXT NOT NULL,
        shared INTEGER NOT NULL,
        conversation TEXT,
        place TEXT,
        pid INTEGER,
        PRIMARY KEY (root, session)
    )""",
)
