"""Every action, declared once. Keys, the palette, the command line and HTTP all call these.

A command has two parts, in modules of the same name:

- Its declaration, in `declared/`, is data: name, help, parameters, and whether it needs the
  server. The argument parser, the palette's forms and the manual are made from it.
- Its handler, in `handlers/`, does the work. It takes a `Context`, which says who is calling and
  from where, and the arguments by keyword. It returns what JSON can hold, and prints nothing.

They are apart so that listing the commands imports no handler.

`registry` collects the declarations, and checks arguments against them. `dispatch` imports the
handler and runs it: a coroutine on the server's loop, a plain function in a thread, and a `heavy`
one in a child process. A plain function needs no server, so the command line runs it in its own
process; `tell_server` then lets a running server know what has changed.

Any command may be meant for another machine. `routing` tells which, `whereabouts` says in which
folder there, `forwarding` sends it, and `naming` puts the answer's ids and cures as they are typed
here. A command that gathers from all machines has a function in `spanning/` too.
"""
