"""Snapshot and revert a workspace's files."""
