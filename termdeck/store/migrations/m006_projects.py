"""Projects, and the worktrees that termdeck made for sessions."""

STATEMENTS = (
    """CREATE TABLE project (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        folder TEXT NOT NULL,
        created_at REAL NOT NULL,
        workspaces TEXT NOT NULL,
        roots TEXT NOT NULL,
        remotes TEXT NOT NULL,
        tip TEXT NOT NULL,
        settings TEXT NOT NULL
    )""",
    "CREATE TABLE worktree (path TEXT PRIMARY KEY, branch TEXT NOT NULL, base TEXT NOT NULL)",
    "ALTER TABLE session ADD COLUMN project TEXT NOT NULL DEFAULT ''",
)
