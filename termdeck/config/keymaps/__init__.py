"""The default keys, by mode."""
