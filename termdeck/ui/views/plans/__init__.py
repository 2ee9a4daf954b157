"""Runs, one run, one worker; and drafts."""
