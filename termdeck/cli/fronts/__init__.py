"""How a command talks to a terminal, where printing its result plainly will not do."""
