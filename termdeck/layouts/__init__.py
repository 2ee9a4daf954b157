"""Saved layouts: tabs, panes and what runs in them, as TOML that a person can read and write.

    file       What a layout holds, and how its flat list of panes becomes a tree and back.
    finding    Where layouts are: the user's folder, and the repository's.
    choosing   Which one is meant in a folder, and whether it may run there.
    memory     Which session stands for which pane, and which of a repository's files are accepted.
    planning   Turns a layout into the sessions that it asks for, or says what is wrong with it.
    opening    Starts the panes that are missing. All are checked before any is started.
    saving     Describes the present tabs, with `typed_lines` for what their shells run.
    worktrees  Brings a project's layout up in each new worktree.

A pane is known by its layout, its folder, and its name or else what it runs. So a layout can be up
in several worktrees at once, and bringing it up again starts only what is not there.
"""
