"""Take over a user's tmux keys and settings.

tmux's language has variables, conditions, aliases and three kinds of quotes, so tmux itself reads
it. Loading a configuration for real would also run its shell lines and plugins, which may install
software, or save an empty server over the user's saved sessions. So the steps are:

1. `private_server` starts a tmux with no session on a socket of its own. It can have text parsed
   and printed back in one canonical form, without running it. `syntax` reads that form.
2. `loading` passes on to that server only the statements that bind keys or set known options, and
   then asks it what is in force.
3. `meanings` says what each binding that the user has changed means in termdeck, with
   `shell_lines` and `copy_mode` for those two kinds.
4. `habits` holds all that. From it, `bindings` and `options` fill a `proposal`: the changes to the
   settings, and what to tell of them.
"""
