"""When each session had each conversation open, which says what of its log the ledger gets."""

STATEMENTS = (
    """CREATE TABLE stint (
        conversation TEXT NOT NULL,
        began_at REAL NOT NULL,
        settled INTEGER NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (conversation, began_at)
    )""",
)
