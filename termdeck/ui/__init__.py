"""The screen: panes, sidebar, views and dialogs. It draws the deck's state and calls commands.

It runs in the server. For each attached terminal, `attached` wires these together:

    keyboard, pointer   send each decoded event to the prefix, a view or a pane's program
    client              the terminal's open views, and what a view may ask of it
    root                decides which view goes where, and composes the frame with urwid
    frames              decides when to draw; output and small changes take a shorter path
    screen              writes only the cells that have changed

A `View` draws lines of (role, text) spans. `styles` turns them into the same rows of cells that a
pane has, so one width rule holds everywhere. A view never names a key: it lists modes of the
keymap, and the action `page-up` calls its `on_page_up`. urwid lays out and composes, but does not
read input, because its input path delays Esc and changes keys that programs need as they are.

    features/   what the keys after the prefix do, and the sidebar's panels
    views/      the full-screen views and dialogs, imported when they are first opened
    widgets/    scrolling boxes, the list with a preview and the text field, on urwid's widgets
    text/       spans, markdown, diffs and transcripts as lines; the command line uses these too
    copying/    copy mode's cursor, selection and search
    visits/     views that another machine draws, because they read its disk

Drawing happens on the server's loop, so it only reads memory. A view loads in a thread, and then
calls `client.redraw()`. Two views that open each other do not import each other: one of them is
given a function that opens the other.
"""
