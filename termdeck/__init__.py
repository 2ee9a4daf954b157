"""A terminal multiplexer for people who run many coding agents at once."""

__version__ = "0.2.0"
