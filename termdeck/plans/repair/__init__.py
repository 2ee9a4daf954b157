"""Change a run that has begun: `plan retry` and `plan resume` take up edits and new options.

1. `source` reads the user's plan again, and says whether a worker could have made the edits.
2. `matching` finds each of the run's steps in it, wherever it has moved and however it is worded.
3. `revision` makes the run's next plan of that, and `wording` says what differs.
4. `options` does the same for the command's options.
5. `pending` holds all this until nothing more can be refused, and then changes the run at once.

A step keeps its id for the whole run, since folders, refs and commits bear it.
"""
