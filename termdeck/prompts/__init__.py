"""Prompts on their way to an agent, and drafts that are not finished yet.

An agent takes a prompt only through its input box, where a stray Enter could approve a dialog and
a paste could run into the user's own draft. So every prompt is queued, typed at a safe moment, and
checked on the screen before Enter is pressed. None is sent twice, even across a restart.

The path of a prompt:

    PromptQueue   Stores it, with its place in line and its status.
    PromptSender  Waits until the agent is at rest and nobody is typing, and sets any draft aside.
    Submission    Pastes it (`pasting`), sees it arrive (`echo`), presses Enter, and finds out
                  whether the agent took it (`slash_commands` for the agent's own commands).
    Replies       Sees its turn end, and keeps the reply.
    QueueHolds    Stops the prompts behind it if that turn failed, was interrupted or was denied.

`box_drafts` follows what is half typed in an agent's own box, with `typed_text`, so that it can be
put back. `drafts` keeps what is half typed in termdeck's composer. Both store it through `notes`.
`outbox` keeps the composer's text until it has arrived, and `pasted_files` what is copied with it.
`reviews` keeps comments on diffs until an agent has taken them, in words from `review_prompts`.
`limit_waits` and `cut_off` tell an agent to go on after a usage limit or a shutdown.
`retyping` types an agent's command again into a shell that has been restarted.
"""
