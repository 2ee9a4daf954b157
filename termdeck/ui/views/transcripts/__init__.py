"""Reading and searching transcripts.

`reader` is the view. `open_transcript` loads the entries near the screen, `layout` turns them into
lines in a thread, and `window` scrolls through those. `search` lists what `results` finds.
"""
