from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.commands.declared.plan_files import DIALECT
from termdeck.commands.declared.sessions import FALLBACK

GROUPS = {"plan": "Check, draft and run markdown plans."}

_RUN = argument(
    "run", "A run's id, or the start of one. This project's latest by default.", required=False
)
_STEP = argument("step", "A step's id. It may stand alone, without RUN.", required=False)

RUN_ARGUMENTS = (
    argument("file", "The plan.", "path", required=False),
    option("goal", "TEXT", "Run this one line instead of a file."),
    option("agent", "AGENT", "The workers' agent."),
    option("model", "MODEL", "The workers' model."),
    FALLBACK,
    option("agent_command", "CMD", "A shell command to use as the worker."),
    flag("interactive", "Drive the agent's own screen instead of running it headless."),
    option(
        "permission",
        "MODE",
        "`edits` lets workers do ordinary work in their workspace.",
        choices=("edits", "full"),
    ),
    option(
        "allow",
        "CMD",
        "Let workers run this too. A last `*` takes any arguments.",
        many=True,
    ),
    flag("trust", "Let the agents trust this project's folder, which they remember."),
    option("until", "TIME", "Start no attempt after this time, such as 07:00 or 8h."),
    option(
        "on_prompt",
        "ACTION",
        "What to do with a prompt that no rule answers.",
        choices=("deny", "ask"),
    ),
    option("check", "CMD", "A command that must pass after every step.", many=True),
    option("reviewer", "AGENT", "An agent that must pass every step's diff."),
    option("review_command", "CMD", "A shell command to use as the reviewer."),
    flag("no_review", "Call no reviewer; a step in doubt is left unverified."),
    option("attempts", "N", "How often a step is tried (3).", "int"),
    option("jobs", "N", "How many steps may run at once (4).", "int"),
    flag("fan_out", "Give each parallel group to one worker."),
    option("docker", "IMAGE", "Run workers, reviewers and checks in containers of this image."),
    flag("preserve_anthropic_api_key", "Pass ANTHROPIC_API_KEY into the containers."),
    flag("in_place", "Work in this checkout, not on a new branch."),
    flag("no_commit", "Leave the changes uncommitted."),
    flag("no_hooks", "Commit without running your git hooks."),
    option("idle_timeout", "SECONDS", "End a worker that is silent this long.", "float"),
    option("max_time", "SECONDS", "End a worker or a check that takes longer.", "float"),
    option("max_memory", "MB", "End a worker that uses more memory.", "int"),
    option("max_cpu", "SECONDS", "End a worker that uses more CPU time.", "float"),
    option("max_cost", "USD", "Pause once the run has spent this much.", "float"),
    option("max_tokens", "N", "Pause once the run has used this many tokens.", "int"),
    option("plan_config", "FILE", "A TOML file that overrides single steps.", "path"),
    DIALECT,
    flag("again", "Also do the steps that an earlier run did and that were merged."),
    flag("dry_run", "Show the steps, agents and commands, and run nothing."),
    flag("detach", "Print the run's id and return at once."),
)
"""The API and the deck's dialog are made from these, and so are `plan resume` and `plan retry`."""

_FIXED = ("file", "goal", "fan_out", "in_place", "no_commit", "again", "dry_run", "detach")
REPAIR_OPTIONS = (
    *(one for one in RUN_ARGUMENTS if one.name not in _FIXED),
    option(
        "edits",
        "WHAT",
        "`take` accepts edits to the plan that a worker could have made; `ignore` takes none.",
        choices=("take", "ignore"),
    ),
)

COMMANDS = (
    Command(
        "plan run",
        "Work through a plan, and exit 0 once every step is verified.",
        RUN_ARGUMENTS,
        json=True,
        own_json=True,
        owns_id=True,
    ),
    Command(
        "plan list",
        "List this project's runs, newest first.",
        (flag("all", "List every project's."),),
        needs="nothing",
        json=True,
        columns=("id", "status", "done", "total", "unverified", "cost_usd", "title"),
        changes=False,
        owns_id=True,
    ),
    Command(
        "plan status",
        "Show a run's steps and what it has spent.",
        (_RUN,),
        needs="nothing",
        json=True,
        changes=False,
        owns_id=True,
    ),
    Command(
        "plan report",
        "Show a run's doubts, then each step's report, time and cost.",
        (_RUN,),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        owns_id=True,
    ),
    Command(
        "plan watch",
        "Show a run's progress until it stops, and exit 0 if every step is verified.",
        (_RUN,),
        changes=False,
        palette=False,
        owns_id=True,
        waits=True,
    ),
    Command("plan pause", "Start no more attempts; those under way finish.", (_RUN,)),
    Command(
        "plan resume",
        "Go on with a run, with your edits to its plan and any new options.",
        (_RUN, *REPAIR_OPTIONS),
    ),
    Command("plan approve", "Open a gate; with no step, the one that waits.", (_RUN, _STEP)),
    Command(
        "plan retry",
        "Resume, and try a step again; by default all that failed, or else are unverified.",
        (_RUN, _STEP, *REPAIR_OPTIONS),
    ),
    Command("plan skip", "Go on without a step; by default the one that failed.", (_RUN, _STEP)),
    Command("plan cancel", "End a run's workers. What they did is kept.", (_RUN,)),
    Command(
        "plan remove",
        "Delete a run with its branch, worktree and records. "
        "What would be lost is named first, with a code.",
        (
            argument("run", "A run's id, or the start of one."),
            option("lose", "CODE", "Accept the loss that this code was given for."),
        ),
        palette=False,
    ),
    Command(
        "plan prune",
        "Remove this project's completed and cancelled runs that hold no unmerged work.",
        (flag("all", "Prune every project's."),),
        palette=False,
    ),
    Command(
        "plan note",
        "Add a note to the prompt of every coming step.",
        (
            argument("text", "The note.", required=False),
            option("run", "RUN", _RUN.help),
            flag("clear", "Drop the earlier notes."),
        ),
    ),
    Command(
        "plan export",
        "Print a run as A2A JSON: one task for each step.",
        (_RUN,),
        needs="nothing",
        changes=False,
        palette=False,
    ),
    Command(
        "plan decisions",
        "List what this project's workers have decided.",
        needs="nothing",
        json=True,
        columns=("run", "step", "text"),
        changes=False,
    ),
)
