"""The model APIs, behind one call."""
