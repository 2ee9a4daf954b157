"""What the commands do: one module for each module in `declared/`, one function a command."""
