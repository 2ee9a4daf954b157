"""The built-in coding agent. It is a program of its own, and needs no server.

`run` is one `termdeck ralph`. `preparation` turns its options and settings into a `Workplace`:
the folder, the rules, and whom to report to and ask. An `Agent` then takes prompts, and for each
one `loop` repeats these until the model declares the work done or failed:

1. Send the conversation to the model (`providers/`), summarising its start if it is too long.
2. Check the reply's tool calls, and carry them out in order (`execution`, `actions`, `tools/`).

Each call passes `guardrails/` first. A hard guardrail ends the work; a soft one asks the user.
`checkpointer` takes checkpoints around each prompt, and before destructive changes.

A conversation is a log of JSON lines that is only ever added to (`journal`). The history that the
model sees is worked out from it (`conversation`), so ralph can be killed at any point and resumed,
and a revert can take the conversation back too (`rollback`).

`console/` is all the input and output. termdeck watches ralph as it does any other agent, by the
profile in `agents/ralph/`.
"""
