"""The process that owns every pty, and the output logs it writes."""
