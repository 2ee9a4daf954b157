"""One profile per agent: launch, resume, dialogs, log format."""
