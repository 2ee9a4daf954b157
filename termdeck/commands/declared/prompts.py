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
            flag("wait", "Wait until its turn has ended, and print the reply."),
            option("timeout", "SECONDS", "Stop waiting after this long, with exit 124.", "float"),
            option("image", "FILE", "An image to attach.", "path", many=True)._replace(copied=True),
            option("also", "SESSION", "Another session to give it to.", many=True),
            option("once", "NAME", "Any name for it. Repeating the command then adds no second."),
        ),
        palette=False,
    ),
    Command(
        "queue list",
        "List the prompts that wait, and why.",
        (SESSION._replace(required=False),),
        json=True,
        columns=("id", "name", "status", "held", "problem", "text"),
        changes=False,
        anywhere=True,
        owns_id=True,
    ),
    Command(
        "queue edit",
        "Replace a waiting prompt's text.",
        (_ID, argument("text", "New text.")),
        anywhere=True,
    ),
    Command("queue remove", "Take a prompt out of the queue.", (_ID,), anywhere=True),
    Command(
        "queue move",
        "Move a prompt in its session's queue.",
        (_ID, argument("position", "Its new place; 1 goes next.", "int")),
        anywhere=True,
    ),
    Command(
        "go-on",
        "Tell agents to go on: now if a reboot cut them off, at the reset if they are limited.",
        (
            argument("session", "Only this one.", required=False),
            flag("cancel", "Leave limited agents waiting for you instead."),
        ),
        palette=False,
        anywhere=True,
    ),
    Command(
        "queue resume",
        "Let a queue go on that an interrupt, a denial or a failed turn holds.",
        (SESSION,),
    ),
    Command("queue retry", "Queue again a prompt that was not submitted.", (_ID,), anywhere=True),
)
