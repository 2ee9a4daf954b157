"""The commands that gather from every machine.

A command that is declared `spans` has a function here, with its handler's module and name. It is
called in the handler's place whenever another machine may have something to add. It takes a
`Gathering`, which runs the handler here and asks the others, and merges what comes back. With
`--on`, that one machine is all there is to merge.
"""
