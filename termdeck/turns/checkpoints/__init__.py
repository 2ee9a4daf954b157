"""Checkpoints around the turns of live sessions."""
