"""What every process shares. Nothing here imports the rest of termdeck.

The command line imports from here before it can reach the server, so `paths`, `errors`, `wire`,
`sockets`, `daemon` and `control` import only what is cheap. The main groups are:

- Records, as plain dataclasses: `session`, `signal`, `answer`, `conversation`, `checkpoint`,
  `project` and `run`. `store/` saves them, and the layers above change them.
- Between processes: `wire` is the frame format, `sockets` the Unix sockets and their locks,
  `control` a caller's end of the server's socket. `daemon` and `child_process` start processes.
- Text: `decoding` turns a user's file into text, `text` makes other programs' text safe to show,
  `keys` spells key names, and `shell` splits a plain command into its words.
- Files: `paths` says where termdeck keeps its own, and `files` replaces and locks them.

`timers` has the ways to wait on the server's loop.

A failure that the user can act on is a `TermdeckError`: one line with the cause and the cure. Any
other exception is a fault, and goes to the log.

Throughout termdeck, "it blocks" in a docstring means that the server must call it in a thread.
"""
