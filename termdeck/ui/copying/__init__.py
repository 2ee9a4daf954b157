"""What copy mode is made of. `views/scrollback.py` binds it to keys and the mouse.

    walker      a place in a terminal's text, which steps by characters across wrapped rows
    motions     vi's motions and text objects, on a walker
    prompts     where a shell's prompts are
    viewport    the rows that are shown and the cursor among them, while output arrives
    selection   characters, lines or a block, as marks on rows and as text
    search      regular expressions, which `matching` runs in a process of their own
    piping      a selection as a command's input
    targets     the paths, URLs and hashes in some rows, which `views/labels.py` labels

A line is what a program printed, and a row is the part of it that fits the screen's width. As in
tmux, up, down and a block go by rows, and everything else by lines. A scrollback may have a million
rows, so whatever can cross many of them is a coroutine that lets the loop run meanwhile.
"""
