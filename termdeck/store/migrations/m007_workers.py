"""Which sessions are a plan's."""

STATEMENTS = ("ALTER TABLE session ADD COLUMN worker INTEGER NOT NULL DEFAULT 0",)
