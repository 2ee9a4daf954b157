"""What counts as evidence that a step was done. The driver runs the programs; this judges them.

A check proves something only if it failed before the work and passes after it, and the worker
changed the code and not the check. Anything less is a doubt, which only a reviewer can lift.

- `check_text` reads a check's command: which programs and scripts it runs.
- `unrunnable` tells a check that cannot run from one that fails.
- `sensitive` knows the files through which a check can be weakened, and `doubts` weighs them.
- `ignored` keeps the files that no commit will hold out of the checks' sight.
- `known` remembers results, so that no check runs twice on one tree.
"""
