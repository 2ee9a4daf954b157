"""How termdeck runs and watches its built-in agent. The agent itself is `termdeck.ralph`."""
