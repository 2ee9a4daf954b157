"""Snapshots of a workspace's files, and reverting to them. Every call blocks.

The copies are in a private git directory for each workspace (`objects`), so the user's repository
is never written to, and a plain folder works too. A snapshot is a git tree, plus a manifest of
what git cannot hold: permissions, empty folders, and which files were left out and why.
Ignored files are copied beside the tree (`ignored_files`), where a whole revert does not see them.
A checkpoint is a row in the database that names a snapshot. A file is "covered" if trees hold it.

`history.CheckpointHistory` is the way in. It has the workspace's lock, and takes and finds
checkpoints. On top of it:

- `turns` takes one before and after each turn of an agent. `scan` makes the snapshot, and `rewind`
  takes out of it what a fast agent changed after the prompt was submitted.
- `attribution` decides, as a turn ends, which changes are its own. `trail` says when each was made,
  `claims` who was writing then, and `credits` is the result.
- `diffs` compares two, by way of `changes` and `patch`.
- `reverts` previews a revert, and then applies exactly what was previewed. `wanted` works out what
  should change, `plan` the safe steps, and `undo` merges so that later changes are kept.
- `upkeep` prunes and keeps to the cap. `space` packs and frees.

A revert is all or nothing, even if it is killed. It is written to a `journal`, carried out by
renames alone (`swap`) in processes that outlive the caller (`revert_process`), and taken back by
whoever next finds the journal unfinished.
"""
