"""Which prompts are held, and when each was queued."""

STATEMENTS = (
    "ALTER TABLE prompt ADD COLUMN queued_at REAL NOT NULL DEFAULT 0",
    "ALTER TABLE prompt ADD COLUMN held INTEGER NOT NULL DEFAULT 0",
)
