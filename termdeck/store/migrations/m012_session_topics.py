"""A session keeps what it is about, so that it has its label after it is closed."""

STATEMENTS = (
    "ALTER TABLE session ADD COLUMN topic TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE session ADD COLUMN task TEXT NOT NULL DEFAULT ''",
)
