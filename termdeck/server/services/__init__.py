"""What runs beside the sessions. Each module has `start(deck)`, called before recovery."""
