"""Projects, files and git: all that termdeck does to the user's folders, short of checkpoints.

A workspace is one checkout or worktree, or a plain folder; `root` finds the one that holds a path.
A project is a code base, and may have many workspaces.

- `projects/` recognises a project by its fingerprints, also after it was moved or cloned.
- `files/` lists, reads, searches, moves and trashes files, and keeps each path in the workspace.
- `repository/` is the git view's side: status, patches, staging, branches and stashes.
- `worktrees/` makes, merges and removes worktrees, and knows what removing one would lose.
- `redirect/` makes programs in a worktree use its code, and not the checkout's.

git always runs through `git.Git`, which turns off hooks, the network and optional locks: agents
work in the same repositories at the same time. A git command that needs the user's hooks or a
password runs in a pane instead, from `commands/handlers/git_panes.py`.

Every call blocks, and none knows of the server. `pacing` keeps long work in a thread from
delaying the server's loop.
"""
