"""Check an installation, and name a cure for each failure. Everything here blocks."""
