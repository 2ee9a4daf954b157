"""Projects, files and git."""
