"""Checkpoints."""

STATEMENTS: tuple[str, ...] = ()
