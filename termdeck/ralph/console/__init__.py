"""ralph at a terminal: what it prints, and how it asks."""
