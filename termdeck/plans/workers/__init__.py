"""Run one worker, reviewer or check on a pty, and find out how it ended."""
