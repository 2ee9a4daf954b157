"""Work through a run: start attempts, verify them, and record everything before acting on it.

`driver` is the run's loop, and `attempt` is one attempt from its worker to its commit: read those
first. An attempt runs its programs through `jobs`, and is closed by `close_attempt`. `journal`
stores each change. `context` holds what they all share.

Checks run through `checks`: before the worker in `baseline`, after it in `verifier`, and at the
run's end in `final_checks`. `weighing` decides whether they are proof, or a reviewer is needed.
"""
