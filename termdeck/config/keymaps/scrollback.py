"""Copy mode has the same actions with vi's keys and with emacs's; `terminal.copy_keys` chooses."""

from termdeck.config.keymap import Mode, bind

# The action, vi's keys, emacs's keys, what it does, and its hint if it has one.
_ACTIONS = (
    ("up", "up k", "up ctrl+p", "Up"),
    ("down", "down j", "down ctrl+n", "Down"),
    ("left", "left h backspace", "left ctrl+b", "Left"),
    ("right", "right l", "right ctrl+f", "Right"),
    ("page-up", "pageup ctrl+b", "pageup alt+v", "A page up"),
    ("page-down", "pagedown ctrl+f", "pagedown ctrl+v space", "A page down"),
    ("half-up", "ctrl+u", "alt+up ctrl+u", "Half a page up"),
    ("half-down", "ctrl+d", "alt+down ctrl+d", "Half a page down"),
    ("scroll-up", "ctrl+y K ctrl+up", "ctrl+up", "Scroll a line up, and leave the cursor"),
    ("scroll-down", "ctrl+e J ctrl+down", "ctrl+down", "Scroll a line down, and leave the cursor"),
    ("centre", "z", "ctrl+l", "Scroll the cursor's line to the middle"),
    ("line-to-top", "", "", "Scroll the cursor's line to the top; also `zt`"),
    ("line-to-bottom", "", "", "Scroll the cursor's line to the bottom; also `zb`"),
    ("top", "g", "alt+< ctrl+home", "To the oldest line"),
    ("bottom", "G", "alt+> ctrl+end", "To the newest line"),
    ("screen-top", "H", "alt+R H", "To the top of the screen"),
    ("screen-middle", "M", "alt+r M", "To the middle of the screen"),
    ("screen-bottom", "L", "L", "To the bottom of the screen"),
    ("line-start", "0 home", "ctrl+a home", "To the start of the line"),
    ("first-word", "^", "alt+m ^", "To the line's first word"),
    ("line-end", "$ end", "ctrl+e end", "To the end of the line"),
    ("column", "|", "", "To the column whose number you typed first"),
    ("next-line", "+", "", "To the next line's first word"),
    ("previous-line", "-", "", "To the previous line's first word"),
    ("next-word", "w", "", "To the next word"),
    ("previous-word", "b", "alt+b ctrl+left", "To the previous word"),
    ("word-end", "e", "alt+f ctrl+right", "To the end of the word"),
    ("next-big-word", "W", "", "To the next word after a blank"),
    ("previous-big-word", "B", "", "To the previous word after a blank"),
    ("big-word-end", "E", "", "To the end of the word before a blank"),
    ("previous-word-end", "", "", "To the end of the previous word; also `ge`"),
    ("previous-big-word-end", "", "", "To the end of the previous word before a blank; also `gE`"),
    ("next-sentence", ")", "alt+e )", "To the next sentence"),
    ("previous-sentence", "(", "alt+a (", "To the previous sentence"),
    ("next-paragraph", "}", "alt+} }", "To the next empty line"),
    ("previous-paragraph", "{", "alt+{ {", "To the previous empty line"),
    ("other-bracket", "%", "ctrl+alt+f ctrl+alt+b %", "To the matching bracket"),
    ("to-char", "f", "f", "To the character that you type next"),
    ("back-to-char", "F", "F", "Back to the character that you type next"),
    ("till-char", "t", "t", "To just before the character that you type next"),
    ("back-till-char", "T", "T", "Back to just after the character that you type next"),
    ("char-again", ";", ";", "Repeat the last jump to a character"),
    ("char-reverse", ",", ",", "Repeat that jump the other way"),
    ("mark", "m X", "X", "Remember this place"),
    ("to-mark", "' ` alt+x", "alt+x ctrl+x", "Go to the remembered place, or back from it"),
    ("search", "/", "ctrl+s", "Search towards newer lines", "search"),
    ("search-back", "? ctrl+r", "ctrl+r", "Search towards older lines", "search up"),
    ("next-match", "n", "n", "The next match", "next"),
    ("previous-match", "N", "N", "The next match the other way"),
    ("search-word", "*", "*", "Search for this word, or the selection"),
    ("search-word-back", "#", "#", "Search for it towards older lines"),
    ("select", "v space", "v ctrl+space ctrl+@", "Start or drop a selection", "select"),
    ("select-lines", "V", "V", "Select whole lines"),
    ("select-block", "ctrl+v", "R", "Select a block"),
    (
        "select-inside",
        "i",
        "",
        "Select a word, or the text in quotes or brackets, as in `iw` and `i(`",
    ),
    ("select-around", "a", "", "Select the same with its blanks, quotes or brackets, as in `aw`"),
    ("other-end", "o", "o", "To the selection's other end"),
    ("other-corner", "O", "O", "To the block's other corner on this line"),
    ("copy", "y enter", "alt+w ctrl+w enter", "Copy the selection, or this line", "copy"),
    ("copy-lines", "Y", "", "Copy whole lines"),
    ("copy-to-end", "D", "ctrl+k", "Copy to the end of the line"),
    ("copy-more", "A", "A", "Add the selection to what was copied last"),
    ("pipe", "!", "! alt+|", "Pipe the selection, or this line, to a command", "pipe"),
    ("previous-prompt", "[", "[", "To the previous shell prompt", "prompt"),
    ("next-prompt", "]", "]", "To the next shell prompt"),
    ("back", "esc q ctrl+c", "esc q ctrl+c ctrl+g", "Back to the live screen", "back"),
)

SCROLLBACK = Mode(
    "scrollback",
    "In copy mode",
    tuple(bind(action, keys, *words) for action, keys, _, *words in _ACTIONS),
)

EMACS = Mode(
    "scrollback-emacs",
    "In copy mode, with emacs's keys",
    tuple(bind(action, keys, *words) for action, _, keys, *words in _ACTIONS),
)

DECK = Mode(
    "deck",
    "",
    (bind("label-paths", "V", "Label each path, URL and hash, to copy or open one", "labels"),),
)

LABELS = Mode(
    "labels",
    "While paths, URLs and hashes have labels",
    (
        bind("erase", "backspace", "Erase the last letter that you typed"),
        bind("back", "esc q ctrl+c", "Remove the labels", "back"),
    ),
)

MODES = (SCROLLBACK, EMACS, DECK, LABELS)
