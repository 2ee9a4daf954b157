"""What a person reads after a run: its doubts first, then each step's report, time and cost.

`doubts` finds what needs a look, and `contents` puts the whole report into plain data. The command
line, the deck and `markdown` only lay that data out, so they cannot disagree.
"""
