from termdeck.commands.declaration import Command, argument, flag, option

DIALECT = option(
    "dialect",
    "DIALECT",
    "How to read the plan, where termdeck cannot tell or tells wrongly.",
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
            argument("file", "A plan: markdown, or a prd.json.", "path"),
            option("plan_config", "FILE", "A TOML file that overrides single steps.", "path"),
            DIALECT,
        ),
        needs="nothing",
        json=True,
        changes=False,
    ),
    Command(
        "plan draft",
        "Have an author and a critic agent write a plan, and print it.",
        (
            argument("goal", "What should be done, in quotes; or a file of rough notes."),
            option("agent", "AGENT", "The author's agent; also the critic's, without --critic."),
            option("model", "MODEL", "That agent's model."),
            option("critic", "AGENT", "The critic's agent."),
            option("agent_command", "CMD", "A shell command to use in place of --agent."),
            option("rounds", "N", "How often the author may write (3).", "int"),
            flag("detach", "Print the draft's file and return at once."),
        ),
        json=True,
        palette=False,
    ),
    Command(
        "plan drafts",
        "List the drafts that are kept, newest first.",
        needs="nothing",
        json=True,
        columns=("id", "passed", "title", "file"),
        changes=False,
        anywhere=True,
    ),
    Command(
        "plan lead",
        "Start an agent to talk to about a run, or go back to it, and print its session's id.",
        (
            argument("run", "A run's id. This project's latest by default.", required=False),
            option("agent", "AGENT", "Its agent, if not the workers'."),
        ),
        owns_id=True,
    ),
)
