"""Claude Code. Its log is a file of JSON lines for each conversation, and one for each subagent."""
