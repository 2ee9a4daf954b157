from termdeck.commands.declaration import RUN, Command, argument, flag, option

DIALECT = option(
    "dialect",
    "DIALECT",
    "The plan's format, in case termdeck does not recognise it correctly.",
    choices=(
        *("prd", "cursor", "task-sections", "spec-kit", "kiro", "outline", "checklist"),
        "heading-groups",
    ),
)

COMMANDS = (
    Command(
        "plan check",
        "Show what a plan would run, in what order and with which checks.",
        (
            argument("file", "The plan, as a markdown file or a prd.json.", "path"),
            option("plan_config", "FILE", "A TOML file that overrides single steps.", "path"),
            DIALECT,
        ),
        needs="nothing",
        json=True,
        changes=False,
        examples=("plan check PLAN.md",),
    ),
    Command(
        "plan draft",
        "Have two agents write a plan, one as its author and one as its critic, and print it.",
        (
            argument("goal", "The goal in quotes, or a file of rough notes."),
            option(
                "agent",
                "AGENT",
                "The agent that writes the plan. It is also the critic, unless you give --critic.",
            ),
            option("model", "MODEL", "That agent's model."),
            option("critic", "AGENT", "The critic's agent."),
            option("agent_command", "CMD", "A shell command to use in place of --agent."),
            option(
                "rounds", "N", "How many versions the author may write. The default is 3.", "int"
            ),
            flag("detach", "Print the draft's file and return at once."),
        ),
        json=True,
        own_json=True,
        palette=False,
        examples=("plan draft 'Add coupons to the checkout' --agent claude --critic codex",),
    ),
    Command(
        "plan drafts",
        "List the drafts that are kept, newest first.",
        needs="nothing",
        json=True,
        columns=("id", "passed", "title", "file"),
        changes=False,
        anywhere=True,
        examples=("plan drafts",),
    ),
    Command(
        "plan lead",
        "Open an agent with which you can discuss a run, and print its session's id. If"
        " the run has one already, this goes back to it.",
        (
            RUN,
            option("agent", "AGENT", "The agent to use. The default is the workers' agent."),
        ),
        owns_id=True,
        examples=("plan lead",),
    ),
)
