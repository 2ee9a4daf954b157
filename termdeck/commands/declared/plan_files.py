from termdeck.commands.declaration import Command, argument, option

GROUPS = {"plan": "Check, draft and run markdown plans."}

COMMANDS = (
    Command(
        "plan check",
        "Show what a plan would run, in what order and with which checks.",
        (
            argument("file", "A markdown plan.", "path"),
            option("plan_config", "FILE", "A TOML file that overrides single steps.", "path"),
        ),
        needs="nothing",
        json=True,
        changes=False,
    ),
)
