"""Keep the data folder in order: backups, a damaged database, and the daily tidying.

`opening` opens the main database as the server starts, whatever state it is in. `daily` is the part
that runs `chores` in a process of its own. `pausing` keeps the server away while another process
changes its files.
"""
