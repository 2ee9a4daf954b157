"""Styled text without urwid, shared by the views and the command line.

`spans` defines a line and fits it to a width. The other modules turn markdown, diffs, tables and
transcripts into lines, lazily where the input may be large.
"""
