from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"project": "List projects, and choose which the deck shows."}

_PROJECT = argument(
    "project",
    "A project's name, id or folder. The default is the project of the current folder.",
    required=False,
)

COMMANDS = (
    Command(
        "init",
        "Set this project up. At a terminal and with no options, it asks you. It writes"
        " nothing to the repository.",
        (
            option("cwd", "DIR", "A folder of the project, instead of this one.", "path"),
            option("name", "NAME", "The project's name."),
            option("agent", "AGENT", "The project's default agent."),
            option("check", "CMD", "The check that runs for every step of a plan.", many=True),
            option("setup", "CMD", "A command to run in each new worktree."),
            option("layout", "NAME", "The layout that the project opens with."),
            option("worktree_layout", "NAME", "The layout to bring up in each new worktree."),
            option(
                "max_cost",
                "USD",
                "The most that the project's runs may spend together, in dollars.",
                "float",
            ),
            option(
                "project_config_file",
                "FILE",
                "Store the settings in this file as the project's.",
                "path",
            ),
            flag("yes", "Ask nothing, and take the suggested check if none is set."),
        ),
        needs="nothing",
        json=True,
        palette=False,
        examples=("init", "init --agent claude --check 'make test' --setup 'npm ci'"),
    ),
    Command(
        "project list",
        "List projects.",
        needs="nothing",
        json=True,
        columns=("id", "name", "sessions", "folder"),
        changes=False,
        anywhere=True,
        owns_id=True,
        examples=("project list",),
    ),
    Command(
        "project show",
        "Print a project's settings, and the fingerprints by which termdeck recognises it.",
        (_PROJECT,),
        needs="nothing",
        json=True,
        changes=False,
        examples=("project show",),
    ),
    Command(
        "project split",
        "Make this clone a project of its own. Use it if termdeck takes two "
        "repositories for one, as when both came from one template.",
        needs="nothing",
        palette=False,
        examples=("project split",),
    ),
    Command(
        "project switch",
        "Show only one project's sessions, tabs and runs. If it has no sessions, its "
        "layout or a shell opens.",
        (_PROJECT, flag("all", "Show all projects.")),
        changes=False,
        palette=False,
        local=True,
        examples=("project switch shop", "project switch --all"),
    ),
    Command(
        "project next",
        "Switch to the next project that has panes.",
        changes=False,
        palette=False,
        local=True,
        examples=("project next",),
    ),
    Command(
        "project previous",
        "Switch to the previous project that has panes.",
        changes=False,
        palette=False,
        local=True,
        examples=("project previous",),
    ),
    Command(
        "project refresh",
        "Read the stored projects again.",
        needs="running-server",
        hidden=True,
        palette=False,
        local=True,
    ),
)
