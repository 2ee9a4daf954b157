"""Make, list, merge and remove worktrees. Every call blocks.

A session's worktree holds the user's work, so `listing` and `leftovers` find what removing it
would lose. A run's worktree (`disposable`) is termdeck's own, and may be reset at any time.
"""
