"""A session keeps the usage limit that it waits on, and whose work it has taken over."""

STATEMENTS = (
    "ALTER TABLE session ADD COLUMN usage_limit TEXT NOT NULL DEFAULT 'null'",
    "ALTER TABLE session ADD COLUMN handed_from TEXT NOT NULL DEFAULT 'null'",
    "ALTER TABLE session ADD COLUMN fallback_agent TEXT NOT NULL DEFAULT ''",
)
