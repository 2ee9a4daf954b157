from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind("runs", "P", "Show the runs and drafts of plans", "plans"),
        bind("run-plan", "", "Run a plan or a one-line goal"),
        bind("draft-plan", "", "Have agents draft a plan"),
        bind("prune-runs", "", "Clean up: delete the finished runs that hold no unmerged work"),
    ),
)

EMPTY = Mode("empty", "", (bind("runs", "P", "Run a plan, or see earlier runs", "plans"),))

GUARDED = Mode("guarded", "", (bind("show-run", "esc", "Show its run", "run"),))

_PAUSE = bind("pause", "p", "Pause the run; attempts under way finish", "pause")
_RESUME = bind("resume", "c", "Go on with a run that has stopped", "go on")
_CANCEL = bind("cancel", "X", "Cancel the run", "cancel")
_MERGE = bind("merge", "m", "Land the run: merge, squash, or open a pull request", "merge")
_REPORT = bind("report", "R", "Show the run's report", "report")

RUNS = Mode(
    "runs",
    "On a run or a draft, in their list or the sidebar",
    (
        bind("open", "enter", "Open it", "open"),
        _REPORT,
        _MERGE,
        bind("run-plan", "N", "Run a plan or a one-line goal", "run a plan"),
        bind("draft-plan", "w", "Have agents write a plan", "draft"),
        _PAUSE,
        _RESUME,
        _CANCEL,
        bind("remove", "x", "Remove it; work that would be lost is named first", "remove"),
        bind("find", "/", "Find one by its title"),
    ),
)

RUN = Mode(
    "run",
    "In a run",
    (
        bind("open", "enter", "Show this step's worker", "worker"),
        bind("approve", "a", "Approve this step, or answer its worker", "approve"),
        bind("retry", "r", "Try this step again", "retry"),
        _RESUME,
        _REPORT,
        _MERGE,
        bind(
            "options", "o", "Retry or go on with another agent, model or other options", "options"
        ),
        bind("edit", "e", "Edit the plan in $EDITOR", "edit plan"),
        bind("evidence", "space", "Show all of this step's evidence", "evidence"),
        bind("diff", "d", "Show what this step changed", "diff"),
        _PAUSE,
        bind("note", "i", "Add a note for the coming steps", "note"),
        bind("lead", "t", "Talk to the run's lead agent", "talk"),
        bind("skip", "s", "Go on without this step", "skip"),
        bind("run-diff", "D", "Show what the whole run changed", "whole diff"),
        _CANCEL,
        bind("remove", "x", "Remove the run; work that would be lost is named first", "remove"),
        bind("clear-notes", "I", "Drop the notes"),
        bind("copy", "y", "Copy the branch's name"),
        bind("find", "/", "Find a step"),
    ),
)

WORKER = Mode(
    "worker",
    "Watching a plan's worker",
    (
        bind("open", "enter", "Go to its pane in the deck", "pane"),
        bind("take-over", "T", "Take it over, to type in it", "take over"),
        bind("scrollback", "[ pageup", "Scroll back, search and copy", "scroll"),
    ),
)

DRAFT = Mode(
    "draft",
    "In a draft",
    (
        bind("run", "R", "Run it", "run"),
        bind("edit-here", "enter", "Edit it here", "edit"),
        bind("edit", "e ctrl+g", "Edit it in $EDITOR", "editor"),
        bind("revise", "i", "Tell the author what to change", "revise"),
        bind("stop", "X", "Stop the drafting, and keep what is written", "stop"),
        bind("order", "tab", "Show what would run, or the text again", "order"),
        bind("save", "s", "Save a copy, such as in your project", "save as"),
        bind("copy", "y", "Copy its markdown", "copy"),
        bind("remove", "x", "Remove it", "remove"),
    ),
)

DRAFT_EDIT = Mode(
    "draft-edit",
    "Editing a draft",
    (
        bind("new-line", "enter", "Start a new line"),
        bind("indent", "tab", "Indent"),
        bind("up", "up ctrl+p", "Up"),
        bind("down", "down ctrl+n", "Down"),
        bind("page-up", "pageup", "A page up"),
        bind("page-down", "pagedown", "A page down"),
        bind("undo", "ctrl+z", "Undo", "undo"),
        bind("done", "esc ctrl+c ctrl+s", "Stop editing; it is saved as you type", "done"),
    ),
)

MODES = (DECK, EMPTY, GUARDED, RUNS, RUN, WORKER, DRAFT, DRAFT_EDIT)
