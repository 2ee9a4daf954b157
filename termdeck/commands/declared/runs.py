from termdeck.commands.declaration import RUN, Command, argument, flag, option
from termdeck.commands.declared.plan_files import DIALECT
from termdeck.commands.declared.sessions import FALLBACK

GROUPS = {"plan": "Check, draft and run markdown plans."}

_STEP = argument("step", "A step's id. You can give it without RUN.", required=False)

RUN_ARGUMENTS = (
    argument("file", "The plan.", "path", required=False),
    option("goal", "TEXT", "Run this one-line goal instead of a plan file."),
    option("agent", "AGENT", "The workers' agent."),
    option("model", "MODEL", "The workers' model."),
    FALLBACK,
    option("agent_command", "CMD", "A shell command to use as the worker."),
    flag("interactive", "Run each worker with the agent's usual screen, instead of headless."),
    option(
        "permission",
        "MODE",
        "What workers may do without asking. `edits` allows ordinary work in their "
        "workspace, and `full` allows everything.",
        choices=("edits", "full"),
    ),
    option(
        "allow",
        "CMD",
        "Let workers run this command too. A final `*` stands for any arguments.",
        many=True,
    ),
    flag(
        "trust",
        "Answer yes when an agent asks whether to trust this project's folder. The "
        "agent remembers that.",
    ),
    option("until", "TIME", "Start no attempt after this time, such as 07:00 or 8h."),
    option(
        "on_prompt",
        "ACTION",
        "What to do with a worker's request that no rule answers.",
        choices=("deny", "ask"),
    ),
    option("check", "CMD", "A command that must pass after every step.", many=True),
    option("reviewer", "AGENT", "An agent that reviews every step's diff, and must accept it."),
    option("review_command", "CMD", "A shell command to use as the reviewer."),
    flag("no_review", "Never call a reviewer. A step that no check can verify is left unverified."),
    option("attempts", "N", "How many times a step is tried. The default is 3.", "int"),
    option("jobs", "N", "How many steps may run at once. The default is 4.", "int"),
    flag("fan_out", "Give each group of parallel steps to a single worker."),
    option("docker", "IMAGE", "Run workers, reviewers and checks in containers of this image."),
    flag("preserve_anthropic_api_key", "Pass ANTHROPIC_API_KEY into the containers."),
    flag("in_place", "Work in this checkout, not on a new branch."),
    flag("no_commit", "Leave the changes uncommitted."),
    flag("no_hooks", "Commit without running your git hooks."),
    option("idle_timeout", "SECONDS", "End a worker that is silent this long.", "float"),
    option("max_time", "SECONDS", "End a worker or a check that takes longer.", "float"),
    option("max_memory", "MB", "End a worker that uses more memory.", "int"),
    option("max_cpu", "SECONDS", "End a worker that uses more CPU time.", "float"),
    option("max_cost", "USD", "Pause once the run has spent this many dollars.", "float"),
    option("max_tokens", "N", "Pause once the run has used this many tokens.", "int"),
    option("plan_config", "FILE", "A TOML file that overrides single steps.", "path"),
    DIALECT,
    flag("again", "Repeat the steps that an earlier run has done and that were merged."),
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
        "What to do if the plan was edited while a worker could have done it. `take` "
        "accepts the edits, and `ignore` goes on without them.",
        choices=("take", "ignore"),
    ),
)

COMMANDS = (
    Command(
        "plan run",
        "Work through a plan. The exit status is 0 if every step is verified.",
        RUN_ARGUMENTS,
        json=True,
        own_json=True,
        owns_id=True,
        examples=(
            "plan run PLAN.md --agent claude --check 'make test'",
            "plan run PLAN.md --until 07:00 --max-cost 20 --detach",
            "plan run --goal 'Fix the flaky cart test'",
        ),
    ),
    Command(
        "plan list",
        "List this project's runs, newest first.",
        (flag("all", "Include every project."),),
        needs="nothing",
        json=True,
        columns=("id", "status", "done", "total", "unverified", "cost_usd", "title"),
        changes=False,
        owns_id=True,
        examples=("plan list",),
    ),
    Command(
        "plan status",
        "Show a run's steps and what it has spent.",
        (RUN,),
        needs="nothing",
        json=True,
        changes=False,
        owns_id=True,
        examples=("plan status",),
    ),
    Command(
        "plan report",
        "Show what needs your attention in a run, and then each step's report, time and cost.",
        (RUN,),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        owns_id=True,
        examples=("plan report",),
    ),
    Command(
        "plan watch",
        "Show a run's progress until it stops. The exit status is 0 if every step is verified.",
        (RUN,),
        changes=False,
        palette=False,
        owns_id=True,
        waits=True,
        examples=("plan watch",),
    ),
    Command(
        "plan pause",
        "Pause a run. The attempts that are under way finish first.",
        (RUN,),
        examples=("plan pause",),
    ),
    Command(
        "plan resume",
        "Continue a run, with your edits to its plan and any options that you give.",
        (RUN, *REPAIR_OPTIONS),
        examples=("plan resume --max-cost 40",),
    ),
    Command(
        "plan approve",
        "Let a step start that waits for your approval. The default is the step that is waiting.",
        (RUN, _STEP),
        examples=("plan approve",),
    ),
    Command(
        "plan retry",
        "Try a step again, and resume the run. The default is every failed step or, if "
        "none failed, every unverified one.",
        (RUN, _STEP, *REPAIR_OPTIONS),
        examples=("plan retry --agent codex",),
    ),
    Command(
        "plan skip",
        "Continue a run without a step. The default is the step that failed.",
        (RUN, _STEP),
        examples=("plan skip",),
    ),
    Command(
        "plan cancel",
        "Cancel a run and end its workers. What they did is kept.",
        (RUN,),
        examples=("plan cancel",),
    ),
    Command(
        "plan remove",
        "Delete a run, with its branch, worktree and records. If work would be lost, it"
        " lists that work and prints a code for --lose.",
        (
            argument("run", "A run's id, or the start of one."),
            option(
                "lose",
                "CODE",
                "Go ahead although work is lost. The command prints this code when it refuses.",
            ),
        ),
        palette=False,
        examples=("plan remove 3f2a",),
    ),
    Command(
        "plan prune",
        "Remove this project's completed and cancelled runs that hold no unmerged work.",
        (flag("all", "Include every project."),),
        palette=False,
        examples=("plan prune",),
    ),
    Command(
        "plan note",
        "Add a note to the prompt of every step that has yet to start.",
        (
            argument("text", "The note.", required=False),
            option("run", "RUN", RUN.help),
            flag("clear", "Drop the earlier notes."),
        ),
        examples=("plan note 'Do not change the public API'",),
    ),
    Command(
        "plan export",
        "Print a run as JSON in the Agent2Agent (A2A) format, with one task for each step.",
        (RUN,),
        needs="nothing",
        changes=False,
        palette=False,
        examples=("plan export > run.json",),
    ),
    Command(
        "plan decisions",
        "List the decisions that this project's workers have recorded.",
        needs="nothing",
        json=True,
        columns=("run", "step", "text"),
        changes=False,
        examples=("plan decisions",),
    ),
)
