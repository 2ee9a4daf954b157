"""Compose the one process, and serve its control socket."""
