"""OpenCode. Its log is one SQLite database, and its channel an event stream over HTTP."""
