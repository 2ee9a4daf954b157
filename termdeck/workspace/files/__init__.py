"""A workspace's files: list, read, search and change them. Every call blocks."""
