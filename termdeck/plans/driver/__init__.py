"""Work through a run: start attempts, verify them, and record everything before acting on it."""
