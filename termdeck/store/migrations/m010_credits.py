"""A turn notes who else was at work, and its checkpoint says whose each change is."""

STATEMENTS = (
    "ALTER TABLE checkpoint_turn ADD COLUMN trail TEXT",
    "ALTER TABLE checkpoint ADD COLUMN credits TEXT",
)
