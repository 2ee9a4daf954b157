"""How each agent is run with no screen, what it may do there, and how its JSON is read."""
