"""Where a run works: on a branch of its own, or in place."""
