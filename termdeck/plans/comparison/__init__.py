"""One prompt, given to several agents in worktrees of their own, so that the best work can land.

Each of those sessions is a *candidate*. `candidates` stores what is known of each. `checking` runs
the project's check on a copy of its files, as a landing would, so that the check neither races with
the agent nor leaves anything among its changes.

A check runs what the agent wrote, outside the agent's sandbox. So the end of a turn starts one only
for an agent that may run anything unasked, and the others wait for the user.
"""
