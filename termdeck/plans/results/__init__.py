"""What a run leaves in its repository: merging that, and clearing it away."""
