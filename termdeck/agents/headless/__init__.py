"""Run an agent for one turn with no screen. Each dialect is the `headless.py` in its folder.

`base` has the interface, and `command` builds the command line. `relay` is the process that runs it
in a pane and prints its progress. `dialects` reads the output, `trouble` classifies an error,
and `resets` finds when a limit ends. `stream_json` reads a format that several agents share. An
agent that takes no hook gets a `driver` in front of it, such as `acp_client` for the `acp` dialect.
"""
