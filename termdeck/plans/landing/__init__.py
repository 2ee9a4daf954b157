"""The one way in which work reaches the user's branch, for `plan merge` and `worktree finish`.

`landing.Landing` goes through these stages, and until the last no branch of the user's changes:

1. It merges in git's object store, and shows the result in a worktree of its own (`trial`).
2. The user's hooks pass the work, and its commits are signed (`committer`).
3. The checks pass on the merged tree.
4. The branch moves, unless it has moved meanwhile; then all this is done again. Or the work is
   pushed, and becomes a pull request (`publishing`).

Every program of the user's runs in a pane (`pane`), where it has a terminal and can be watched and
ended. If the work came from a container, whatever could load its files runs in that image too.
A run's steps are committed by the same `committer`, in their own panes.
"""
