"""Every action, declared once."""
