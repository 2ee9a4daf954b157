"""Comments on a diff: how they are drawn, written, listed and sent."""
