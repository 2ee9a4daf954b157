"""Runs of plans, their steps, and the decisions that their workers logged."""

STATEMENTS = (
    """CREATE TABLE run (
        id TEXT PRIMARY KEY,
        project TEXT NOT NULL,
        created_at REAL NOT NULL,
        open INTEGER NOT NULL,
        tokens INTEGER NOT NULL,
        cost_usd REAL NOT NULL,
        content TEXT NOT NULL
    )""",
    "CREATE INDEX run_by_project ON run (project, created_at)",
    """CREATE TABLE run_plan (
        run TEXT PRIMARY KEY REFERENCES run (id) ON DELETE CASCADE,
        content TEXT NOT NULL
    )""",
    """CREATE TABLE run_step (
        run TEXT NOT NULL REFERENCES run (id) ON DELETE CASCADE,
        position INTEGER NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (run, position)
    )""",
    """CREATE TABLE decision (
        id INTEGER PRIMARY KEY,
        project TEXT NOT NULL,
        run TEXT NOT NULL,
        step TEXT NOT NULL,
        text TEXT NOT NULL,
        created_at REAL NOT NULL
    )""",
    "CREATE INDEX decision_by_project ON decision (project, id)",
)
