from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind("switch-project", "W", "Switch to one project, or show all", "switch"),
        bind("previous-project", "(", "Show the previous project, and only its panes", "previous"),
        bind("next-project", ")", "Show the next project, and only its panes", "next"),
        bind("move-tab-left", "<", "Move this tab to the left"),
        bind("move-tab-right", ">", "Move this tab to the right"),
        bind("set-up-project", "I", "Set this project up: agent, check, worktree setup, spend cap"),
        bind("layouts", "", "Bring up a saved layout"),
        bind("save-layout", "", "Save these tabs as a layout"),
        bind("worktrees", "B", "List this project's worktrees", "worktrees"),
        bind(
            "finish-worktree",
            "M",
            "Land this worktree: see its diff, then merge, squash or keep",
            "land",
        ),
        bind("fork-worktree", "Y alt+f", "Fork this conversation and its changes into a worktree"),
        bind("settings", "S", "Change the theme, notifications and keys", "settings"),
    ),
)

FINISH = Mode(
    "finish",
    "In the diff of a worktree to land",
    (
        bind("merge", "m", "Merge it into its base", "merge"),
        bind("squash", "s", "Add it to its base as one commit", "squash"),
        bind("pull-request", "P", "Push its branch, and open a pull request", "pull request"),
        bind("keep", "b", "Keep its branch, unmerged", "keep branch"),
    ),
)

LANDING = Mode(
    "landing",
    "When you confirm landing a run or a worktree",
    (bind("options", "o", "Choose the way, the branch and the message", "options"),),
)

LANDING_FAILURE = Mode(
    "landing-failure",
    "When a check or a hook has stopped a landing",
    (
        bind("update", "u", "Merge its base into the worktree, to mend it there", "update"),
        bind("options", "o", "Land it again, and choose what to skip", "options"),
    ),
)

SETTINGS = Mode(
    "settings",
    "On the settings screen",
    (
        bind("open", "enter space", "Change it", "change"),
        bind("add-key", "a", "Give it another key, and keep those that it has", "add key"),
        bind("direct-key", "d", "Give it a key that needs no prefix", "no prefix"),
        bind("type-keys", "t", "Type the names of its keys, or remove them", "type"),
        bind("reset", "x", "Take it out of the config file", "default"),
        bind("find", "/", "Find a setting", "find"),
        bind("edit-file", "e", "Open the config file in your editor", "edit file"),
    ),
)

LAYOUT_CONSENT = Mode(
    "layout-consent",
    "When a layout came with the repository",
    (bind("yes", "y", "Accept it until it changes, and bring it up", "accept"),),
)

MODES = (DECK, LAYOUT_CONSENT, FINISH, LANDING, LANDING_FAILURE, SETTINGS)
