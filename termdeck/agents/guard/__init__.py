"""Decide which shell commands a plan's worker may run, in the same way for every agent.

An agent's own patterns match a command's text, so they cannot tell `rm x` from `rm ../x`, nor
`git diff` from `git diff --output`. So an agent asks `judge` instead, through `hook`. `script`
reads the command, `ordinary` and `git` know what each everyday program does, `workspace` says where
a path leads, `grants` turns checks into commands, and `policy` applies the user's rules for files
and tools. Whatever is not understood is refused.
"""
