"""Run the server under systemd or launchd."""
