"""Parse arguments, attach, print."""
