"""Check an installation, and name a cure for each failure. Everything here blocks.

Each module checks one subject, and returns a `Finding` for each thing that it looked at. The checks
start no server and repair nothing, so they are safe to run when something is wrong.
"""
