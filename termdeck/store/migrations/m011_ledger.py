"""What was spent, kept apart from the runs that spent it. Stored runs are its first entries."""

STATEMENTS = (
    """CREATE TABLE ledger (
        source TEXT NOT NULL,
        day TEXT NOT NULL,
        project TEXT NOT NULL,
        agent TEXT NOT NULL,
        model TEXT NOT NULL,
        purpose TEXT NOT NULL,
        run TEXT NOT NULL,
        tokens INTEGER NOT NULL,
        cost_usd REAL NOT NULL,
        estimated_tokens INTEGER NOT NULL,
        unpriced_tokens INTEGER NOT NULL,
        PRIMARY KEY (source, day)
    )""",
    "CREATE INDEX ledger_by_project ON ledger (project, day)",
    "CREATE INDEX ledger_by_day ON ledger (day)",
    """INSERT INTO ledger
        SELECT 'run ' || id, date(created_at, 'unixepoch', 'localtime'), project,
            coalesce(json_extract(content, '$.options.agent'), ''),
            coalesce(json_extract(content, '$.options.model'), ''),
            'worker', id, tokens, cost_usd, 0, CASE WHEN cost_usd THEN 0 ELSE tokens END
        FROM run WHERE tokens OR cost_usd""",
)
