from termdeck.config.keymap import Mode, bind

DECK = Mode("deck", "", (bind("overview", "O", "Show all agents in one table", "overview"),))

OVERVIEW = Mode(
    "overview",
    "In the overview",
    (
        bind("next-waiting", "w", "Select the next agent that needs your attention", "next"),
        bind("compare", "=", "Compare it with the agents that got the same prompt", "compare"),
        bind("prompt", "p", "Write a prompt for it, or for the marked ones", "prompt"),
        bind("review", "d", "Review its changes", "diff"),
        bind("land", "m", "Land the work in its worktree", "land"),
        bind("find", "/", "Filter by words; `!word` leaves out what matches", "filter"),
        bind("mark", "space", "Mark it, or take its mark off", "mark"),
        bind("mark-all", "* ctrl+a", "Mark all that are listed, or none"),
        bind("interrupt", "c", "Interrupt it, or the marked ones", "interrupt"),
        bind("sleep", "Z", "Put it, or the marked ones, to sleep"),
        bind("close", "x", "Close it, or the marked ones", "close"),
        bind("sort", "s", "Sort by the next column; a click on a heading sorts too", "sort"),
        bind("reverse", "S", "Reverse the order"),
        bind("layout", "tab", "Show the selected agent alone, the table alone, or both", "zoom"),
        bind("transcript", "t", "Read its transcript"),
        bind("queue", "Q", "Edit the prompts that wait for it"),
        bind("handoff", "X", "Hand its work over to another agent"),
        bind("go-on", "A", "Have it go on when its limit resets, or cancel that"),
        bind("rename", ",", "Rename it"),
        bind("shells", ".", "List shells and other programs too, or only agents"),
        bind("create", "N", "Start an agent in its project", "new"),
    ),
)

COMPARISON = Mode(
    "comparison",
    "In a comparison",
    (
        bind("right", "right l tab", "Select the next agent", "next"),
        bind("left", "left h shift+tab", "Select the previous agent"),
        bind("land", "m", "Land its work, and then decide about the others", "land"),
        bind("review", "d", "Review its changes, and comment on them", "diff"),
        bind("open", "enter", "Go to its pane", "pane"),
        bind("prompt", "p", "Write a prompt for it", "prompt"),
        bind("prompt-all", "P", "Write a prompt for all of them", "prompt all"),
        bind("check", "R", "Run the project's check on each one's work", "check"),
        bind("end", "x", "End the comparison, and land nothing", "end"),
    ),
)

COMPARISON_END = Mode(
    "comparison-end",
    "When you end a comparison",
    (bind("discard", "D", "Delete their work instead of keeping it", "discard"),),
)

MODES = (DECK, OVERVIEW, COMPARISON, COMPARISON_END)
