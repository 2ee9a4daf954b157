"""The HTTP and WebSocket API. Only `switch` is imported while it is off."""
