"""aider. It has no conversation ids and no events: only scrolling output and a markdown history.

Each conversation is one such history in termdeck's data folder. An aider that termdeck launches
writes there itself. Any other writes where it always does, and `gathering` copies its part.
"""
