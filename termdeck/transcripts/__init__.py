"""Index and search conversations."""
