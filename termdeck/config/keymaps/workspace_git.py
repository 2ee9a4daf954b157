from termdeck.config.keymap import Mode, bind

_PAGES = ("changes", "log", "branches", "stashes", "worktrees", "remotes")
_OURS = bind("ours", "o", "Resolve the conflict by taking our file", "ours")
_THEIRS = bind("theirs", "t", "Resolve the conflict by taking their file", "theirs")
_HAND_OVER = bind("hand-over", "H", "Ask the agent to resolve the conflicts", "agent resolves")
_COMMIT = bind("commit", "c", "Commit what is staged", "commit")
_FILE = (
    bind("send", "a", "Send it to an agent with a comment", "to agent"),
    bind("edit", "e", "Edit the file", "edit"),
    bind("view", "v", "View the file"),
)

DECK = Mode(
    "deck", "", (bind("git", "g", "Review, commit and push this workspace's changes", "git"),)
)

GIT = Mode(
    "git",
    "In the git view",
    (
        _HAND_OVER,
        _COMMIT,
        bind("next-page", "tab right l", "The next page", "page"),
        bind("previous-page", "shift+tab left h", "The previous page"),
        *(bind(f"page-{n}", str(n), f"Go to the {name}") for n, name in enumerate(_PAGES, 1)),
        bind("push", "P", "Push this branch", "push"),
        bind("pull", "p", "Pull, if that is a fast-forward", "pull"),
        bind("fetch", "f", "Fetch", "fetch"),
        bind("amend", "C", "Amend the last commit", "amend"),
        bind("continue", ">", "Continue the merge or rebase"),
        bind("abort", "<", "Abort the merge or rebase"),
        bind("clone", "O", "Clone a repository", "clone"),
        bind("find", "/", "Find a row"),
        bind("copy", "y", "Copy the row's path, name or id"),
    ),
)

CHANGES = Mode(
    "git-changes",
    "On a changed file",
    (
        bind("open", "enter", "Show its diff", "diff"),
        _OURS,
        _THEIRS,
        bind("stage", "s", "Stage it, or mark its conflict as resolved", "stage"),
        bind("unstage", "u", "Unstage it", "unstage"),
        bind("toggle", "space", "Stage or unstage it"),
        bind("discard", "x", "Discard its unstaged changes", "discard"),
        bind("stage-all", "S", "Stage everything"),
        bind("unstage-all", "U", "Unstage everything"),
        bind("stash", "z", "Stash every change"),
        *(binding._replace(hint="") for binding in _FILE),
    ),
)

STAGING = Mode(
    "staging",
    "In the diff of uncommitted changes",
    (
        _HAND_OVER,
        _OURS,
        _THEIRS,
        bind("stage", "s", "Stage the marked hunk", "stage"),
        bind("unstage", "u", "Unstage the marked hunk", "unstage"),
        bind("discard", "x", "Discard the marked hunk", "discard"),
        bind("stage-file", "S", "Stage the whole file"),
        bind("unstage-file", "U", "Unstage the whole file"),
        bind("discard-file", "X", "Discard the whole file's unstaged changes"),
        _COMMIT,
        bind("refresh", "r", "Read the changes again"),
    ),
)

HUNKS = Mode("hunks", "On a hunk of a diff", tuple(one._replace(hint="") for one in _FILE))

LOG = Mode(
    "git-log",
    "On a commit",
    (
        bind("open", "enter", "Show its diff", "diff"),
        bind("message", "m", "Read its whole message", "message"),
    ),
)

BRANCHES = Mode(
    "git-branches",
    "On a branch",
    (
        bind("open", "enter", "Show what it adds to this branch", "diff"),
        bind("switch", "s", "Switch to it", "switch"),
        bind("merge", "m", "Merge it into this branch", "merge"),
        bind("create", "N", "Start a branch here", "new"),
        bind("delete", "x", "Delete it, if it is merged", "delete"),
    ),
)

STASHES = Mode(
    "git-stashes",
    "On a stash",
    (
        bind("open", "enter", "Show its diff", "diff"),
        bind("pop", "u", "Apply it, and drop it", "pop"),
        bind("apply", "a", "Apply it, and keep it", "apply"),
        bind("create", "N z", "Stash every change", "stash"),
        bind("drop", "x", "Drop it", "drop"),
    ),
)

WORKTREES = Mode(
    "git-worktrees",
    "On a worktree",
    (
        bind("open", "enter", "Open the git view there", "open"),
        bind("finish", "M", "Land it: see its diff, then merge, squash or keep", "land"),
        bind("shell", "s", "Open a shell in it", "shell"),
        bind("update", "u", "Merge its base into it", "update"),
        bind("remove", "x", "Remove it", "remove"),
    ),
)

REMOTES = Mode(
    "git-remotes",
    "On a remote",
    (bind("create", "N", "Add a remote", "add"), bind("remove", "x", "Forget it", "remove")),
)

MODES = (DECK, GIT, CHANGES, STAGING, HUNKS, LOG, BRANCHES, STASHES, WORKTREES, REMOTES)
