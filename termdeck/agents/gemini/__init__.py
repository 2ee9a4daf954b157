"""Gemini CLI. It takes no hook from its command line, so its screen and its log tell all."""
