"""Work through a run: start attempts, verify them, and record everything before acting on it.

`driver` is the run's loop, and `attempt` is one attempt from its worker to its commit: read those
first. An attempt runs its programs through `jobs`, is judged by `verifier`, and is closed by
`close_attempt`. `journal` stores each change. `context` holds what they all share.
"""
