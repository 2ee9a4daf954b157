from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind("inbox", "a", "Open the inbox, at the request that has waited longest", "inbox"),
        bind(
            "next-waiting",
            "w tab",
            "Go to the next agent that waits, is in trouble or has finished",
            "next",
        ),
        bind("compose", "i", "Write a prompt, for one agent or several", "prompt"),
        bind("queue", "Q", "Edit the prompts that wait for this agent", "queue"),
        bind(
            "go-on",
            "A",
            "Tell interrupted agents to go on, and limited ones once their limit resets",
        ),
        bind("cancel-go-on", "", "Do not tell this agent to go on when its limit resets"),
        bind("handoff", "X", "Hand this agent's work over to another agent"),
        bind("resume-queue", "C", "Continue this agent's held queue of prompts"),
        bind("fork", "F", "Fork this conversation into a new pane", "fork"),
        bind("restart", "", "Restart this session in place; an agent resumes"),
        bind("usage", "U", "Show cost, tokens, limits, CPU and memory", "usage"),
        bind("explain", "E", "Explain this session's state", "explain"),
    ),
)

COMPOSER = Mode(
    "composer",
    "In the composer",
    (
        bind("send", "enter", "Submit it, or queue it for a busy agent", "send"),
        bind("recipients", "ctrl+t", "Pick whom to send to: agents, a tab or a project", "to"),
        bind("history", "ctrl+r", "Search earlier prompts; ↑ steps through them", "history"),
        bind("editor", "ctrl+g", "Edit the prompt in $EDITOR", "editor"),
        bind("queue", "ctrl+o", "Edit the queue", "queue"),
        bind("picture", "ctrl+v", "Attach the clipboard's picture"),
    ),
)

QUEUE = Mode(
    "queue",
    "In the queue",
    (
        bind("resume", "c", "Continue: let the held prompts go on", "continue"),
        bind("edit", "enter e", "Edit this prompt", "edit"),
        bind("earlier", "K shift+up", "Move it up", "earlier"),
        bind("later", "J shift+down", "Move it down", "later"),
        bind("retry", "r", "Retry a prompt that could not be submitted", "retry"),
        bind("remove", "x", "Remove it", "remove"),
    ),
)

HANDOFF = Mode(
    "handoff",
    "Handing work over",
    (bind("editor", "ctrl+g", "Edit the brief in $EDITOR", "editor"),),
)

MODES = (DECK, COMPOSER, QUEUE, HANDOFF)
