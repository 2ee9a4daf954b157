from termdeck.commands.declaration import SESSION, Command, argument, flag, option

GROUPS = {"queue": "See and change the prompts that wait for an agent."}

_ID = argument("id", "A prompt's number, from `termdeck queue list`.", "int")

COMMANDS = (
    Command(
        "prompt",
        "Submit a prompt to an agent, or queue it until the agent is ready.",
        (
            SESSION,
            argument("text", "The prompt. `-` reads it from standard input."),
            flag("wait", "Wait until the turn has ended, and print the agent's reply."),
            option(
                "timeout", "SECONDS", "Stop waiting after this long, with exit status 124.", "float"
            ),
            option("image", "FILE", "An image to attach.", "path", many=True)._replace(copied=True),
            option("also", "SESSION", "Another session that gets the same prompt.", many=True),
            option(
                "once",
                "NAME",
                "Give the prompt a name, so that repeating the command does not send it twice.",
            ),
        ),
        palette=False,
        examples=(
            "prompt api 'Add a test for empty carts'",
            "prompt api - --wait --timeout 600 < task.md",
        ),
    ),
    Command(
        "queue list",
        "List the queued prompts, and why each one waits.",
        (SESSION._replace(required=False),),
        json=True,
        columns=("id", "name", "status", "held", "problem", "text"),
        changes=False,
        anywhere=True,
        owns_id=True,
        examples=("queue list",),
    ),
    Command(
        "queue edit",
        "Replace the text of a queued prompt.",
        (_ID, argument("text", "The new text.")),
        anywhere=True,
        examples=("queue edit 7 'Also update the changelog'",),
    ),
    Command(
        "queue remove",
        "Take a prompt out of the queue.",
        (_ID,),
        anywhere=True,
        examples=("queue remove 7",),
    ),
    Command(
        "queue move",
        "Move a prompt in its session's queue.",
        (_ID, argument("position", "Its new position. The prompt at 1 is submitted next.", "int")),
        anywhere=True,
        examples=("queue move 7 1",),
    ),
    Command(
        "go-on",
        "Tell agents to continue their work. One that a reboot interrupted is told now,"
        " and one that met a usage limit is told when the limit resets.",
        (
            argument("session", "Tell only this session.", required=False),
            flag("cancel", "Do not tell agents to continue when their limit resets."),
        ),
        palette=False,
        anywhere=True,
        examples=("go-on",),
    ),
    Command(
        "queue resume",
        "Continue a queue that was held after an interrupt, a denial or a failed turn.",
        (SESSION,),
        examples=("queue resume api",),
    ),
    Command(
        "queue retry",
        "Retry a prompt that could not be submitted.",
        (_ID,),
        anywhere=True,
        examples=("queue retry 7",),
    ),
)
