"""What the keys after the prefix do, and the sidebar's panels, by subject.

Each module has a `FEATURE` (see `termdeck.ui.feature`). All are imported when a client attaches, so
they import a full-screen view only in the function that opens it.
"""
