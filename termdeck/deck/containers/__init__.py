"""Run a program in a container, on the same pty."""
