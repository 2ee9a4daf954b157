from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"project": "List projects, and choose which the deck shows."}

_PROJECT = argument("project", "Its name, id or folder. This folder's by default.", required=False)

COMMANDS = (
    Command(
        "init",
        "Set this project up. With no option, at a terminal, it asks. Nothing is written to the "
        "repository.",
        (
            option("cwd", "DIR", "A folder of the project, instead of this one.", "path"),
            option("name", "NAME", "The project's name."),
            option("agent", "AGENT", "Its default agent."),
            option("check", "CMD", "The check that runs for every step of a plan.", many=True),
            option("setup", "CMD", "A command to run in each new worktree."),
            option("layout", "NAME", "The layout that it opens with."),
            option("worktree_layout", "NAME", "The layout to bring up in each new worktree."),
            option("max_cost", "USD", "Dollars that its runs may spend together.", "float"),
            option("project_config_file", "FILE", "Store this file's settings.", "path"),
            flag("yes", "Ask nothing, and take the suggested check if none is set."),
        ),
        needs="nothing",
        json=True,
        palette=False,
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
    ),
    Command(
        "project show",
        "Print a project's fingerprints and settings.",
        (_PROJECT,),
        needs="nothing",
        json=True,
        changes=False,
    ),
    Command(
        "project split",
        "Make this clone a project of its own, as when it was made from a template.",
        needs="nothing",
        palette=False,
    ),
    Command(
        "project switch",
        "Show one project's sessions, tabs and runs. With none, its layout or a shell opens.",
        (_PROJECT, flag("all", "Show all projects.")),
        changes=False,
        palette=False,
        local=True,
    ),
    Command(
        "project next",
        "Show the next project that has panes, and nothing of the others.",
        changes=False,
        palette=False,
        local=True,
    ),
    Command(
        "project previous",
        "Show the previous project that has panes, and nothing of the others.",
        changes=False,
        palette=False,
        local=True,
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
