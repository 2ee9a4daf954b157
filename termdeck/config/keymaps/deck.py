from termdeck.config.keymap import Mode, bind

_DIRECTIONS = ("left", "right", "up", "down")

DECK = Mode(
    "deck",
    "After the prefix",
    (
        bind("help", "?", "Show the keys", "help"),
        bind("new-session", "N", "Start an agent", "new agent"),
        bind("palette", ":", "Find any command or session", "palette"),
        bind("find-session", "j", "Find a session by its name, agent or folder", "find"),
        bind("sidebar", "s", "Go to the sidebar", "sidebar"),
        bind("toggle-sidebar", "b", "Show or hide the sidebar"),
        bind("sidebar-rail", "", "Make the sidebar a narrow rail, or full again"),
        bind("sidebar-panels", "", "Turn the sidebar's panels on or off"),
        bind("split-right", "% |", "Split: a shell to the right", "split right"),
        bind("split-down", '" -', "Split: a shell below", "split down"),
        bind("new-tab", "c", "Open a shell in a new tab", "new tab"),
        bind("close", "x", "Close this pane", "close"),
        bind("zoom", "z", "Zoom this pane, or unzoom", "zoom"),
        bind("scrollback", "[", "Scroll back, search and copy", "scroll"),
        bind("page-back", "pageup", "Scroll back by a page"),
        bind("paste", "]", "Paste what was copied last", "paste"),
        bind("detach", "d", "Detach: leave, and keep everything running", "detach"),
        bind("suspend", "ctrl+z", "Suspend termdeck, and return to your shell"),
        *(bind(f"focus-{way}", way, f"Focus the next pane {way}", "focus") for way in _DIRECTIONS),
        bind("next-pane", "o", "Focus the next pane"),
        bind("last-pane", ";", "Focus the pane used last"),
        bind("pane-numbers", "q", "Number the panes; a digit then picks one"),
        *(
            bind(f"resize-{way}", f"ctrl+{way} alt+{way} {key}", f"Move the pane's edge {way}")
            for way, key in zip(_DIRECTIONS, "HLKJ", strict=True)
        ),
        bind("swap-previous", "{", "Swap with the previous pane"),
        bind("swap-next", "}", "Swap with the next pane"),
        bind("next-layout", "space", "Even out the panes: grid, columns, rows"),
        bind("break-pane", "!", "Move this pane to a tab of its own"),
        bind("move-pane", "m", "Move this pane to another tab"),
        bind("rename", "$ .", "Rename this session"),
        bind("rename-tab", ",", "Rename this tab", "rename"),
        bind("next-tab", "n", "Go to the next tab", "next"),
        bind("previous-tab", "p", "Go to the previous tab", "previous"),
        bind("last-tab", "l", "Go to the tab used last"),
        *(bind(f"tab-{n}", str(n % 10), f"Go to tab {n}", "go to") for n in range(1, 11)),
        bind("close-tab", "&", "Close this tab", "close"),
        bind("synchronize", "*", "Type into every pane of this tab at once, or stop", "sync"),
        bind("send-prefix", "", "Send the prefix key itself to the program"),
        bind("split-left", "", "Split: a shell to the left"),
        bind("split-up", "", "Split: a shell above"),
        bind("previous-pane", "", "Focus the previous pane"),
        bind("rotate-panes", "ctrl+o", "Rotate the panes of this tab"),
        bind("even-columns", "", "Put the panes side by side, equally wide"),
        bind("even-rows", "", "Stack the panes, equally high"),
        bind("even-grid", "", "Tile the panes in a grid"),
        bind("main-left", "", "Make the first pane large, and stack the others beside it"),
        bind("main-top", "", "Make the first pane large, and line the others up below it"),
        bind("clear-scrollback", "", "Empty this pane's scrollback"),
        bind("toggle-mouse", "", "Leave the mouse to your terminal, or take it back"),
        bind("sleep", "Z", "Put this agent to sleep, until you type"),
        bind("kill", "", "End this pane's program, and keep its screen"),
        bind("reconnect", "", "Reconnect to the machines that are out of reach"),
        bind("reload-config", "R", "Reload the config file"),
        bind("redraw", "ctrl+l", "Redraw the screen"),
    ),
)

EMPTY = Mode(
    "empty",
    "On an empty deck",
    (
        bind("new-session", "N n", "Start an agent", "new agent"),
        bind("new-tab", "c enter", "Open a shell", "shell"),
        bind("sidebar", "s", "Go to the sidebar"),
        bind("palette", ":", "Find any command", "palette"),
        bind("help", "?", "Show the keys", "help"),
        bind("detach", "q d", "Leave", "leave"),
    ),
)

ENDED = Mode(
    "ended",
    "In a pane whose program has ended",
    (
        bind("resume", "enter", "Run it again; an agent resumes its conversation", "run again"),
        bind("close", "x", "Close this pane", "close"),
    ),
)

GUARDED = Mode(
    "guarded",
    "In the read-only pane of a plan's worker",
    (bind("take-over", "T", "Take it over, to type in it", "take over"),),
)

OFFLINE = Mode(
    "offline",
    "In a pane whose machine is out of reach",
    (bind("reconnect", "enter", "Try its link again now", "reconnect"),),
)

MODES = (DECK, EMPTY, ENDED, GUARDED, OFFLINE)
