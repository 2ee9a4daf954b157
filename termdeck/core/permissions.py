"""The names of the permission modes."""

MODES = ("read-only", "ask", "edits", "full")
"""The narrowest comes first."""
PERMISSIONS = ("default", *MODES)
"""What a user can choose. `default` leaves it to the agent's own settings."""
