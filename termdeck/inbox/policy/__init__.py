"""Rules that answer approvals for the user."""
