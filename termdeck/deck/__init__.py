"""Live sessions, the layout tree, signals and approvals."""
