"""Move a session or a project to another machine or path. Everything here blocks."""
