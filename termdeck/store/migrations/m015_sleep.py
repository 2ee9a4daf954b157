"""A session may be asleep."""

STATEMENTS = ("ALTER TABLE session ADD COLUMN asleep INTEGER NOT NULL DEFAULT 0",)
