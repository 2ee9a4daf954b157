"""Make, list, land and remove worktrees. Every call blocks."""
