"""GitHub Copilot CLI. It has no channel, but its log records each request exactly (`requests`)."""
