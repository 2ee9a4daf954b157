"""What ralph may not do: leave the workspace, leak a secret, or run a blocked command.

`commands` judges a command by reading it: `shell_scan` finds every command in the script, and
`launchers` those that they start. This catches a model's mistakes. It is no sandbox.
"""
