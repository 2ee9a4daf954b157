"""Styled text without urwid, shared by the views and the command line."""
