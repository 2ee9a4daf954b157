"""Backups, a damaged database, and the daily tidying."""
