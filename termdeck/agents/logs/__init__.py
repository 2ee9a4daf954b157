"""Readers of the agents' own logs, one for each format."""
