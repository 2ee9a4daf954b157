"""Plans: reading them, drafting them, and driving a run of one to verified steps.

A step is verified when its work turns a failing check green, or its reviewer passes it; never
because its worker said so. `proof/` holds those rules.

From a file to a branch:

1. `parsing/` turns markdown into a `model.Plan`. `drafting/` has agents write that markdown.
2. `starting` checks the options, and stores a `core.run.Run`.
3. `driver/` has one loop for each run. It asks `scheduler`, a pure function, which steps can
   start, and gives each an attempt: check, work, record, check, review, merge, commit.
4. `workers/` runs each worker, reviewer and check in a "lane", one of the run's panes.
5. `sites/` is where the files are: the run's own branch and worktrees, or the user's folder.
6. `results/` merges a finished run, by way of `landing/`, or removes it.

Every stage is stored before the next begins, and the programs run under the keeper. So a new
server picks a run up where it was, with the same code that starts one.

`runs.Runs` holds the runs in memory for views to read, and `control` has all that the user can do
to one, with `repair/` for edits and new options. `report/`, `status`, `summary`, `export` and
`dry_run` describe a run. Whatever blocks goes through `threads.blocking`.
"""
