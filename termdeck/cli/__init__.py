"""The `termdeck` command: parse arguments, attach, print.

Start-up time comes first here, so most imports are inside the function that needs them.

`entry.main` has three paths. Plain `termdeck` goes straight to `attach`, which lends the terminal
to the server. A correct command line is read by `plain_words`, from the command's declaration in
`commands/declared/`. Help, mistakes, `--on` and `--set` go to `parser`, which builds a click
command from the same declaration. The last two meet in `invoking`.

`call.CommandCall` then runs that command: in the server, which it starts if need be, or in this
process if the command needs none. The result is printed as a table, as text or as JSON. A command
that has to ask, page or stream has a function of the same name in `fronts/`, which takes over.

An error ends as one line on standard error and an exit status. A fault's traceback goes to
`client.log`.

`hook` is a separate program, which agents run for each request. Running agents know it by its
module's name, so it must not move. `manual/` writes the references and the man pages.
"""
