"""Codex. It has no channel: its requests are read from the screen and from its log."""
