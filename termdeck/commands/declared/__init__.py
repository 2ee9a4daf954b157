"""Each module lists `COMMANDS`. None imports a handler, so the command line starts fast."""
