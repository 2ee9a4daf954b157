"""What sessions spend, and how much room their agents have left.

An agent's log tells each request's time, model and tokens, which is a *charge*. A *stint* is the
stretch of time in which one session had one conversation open, and the ledger gets the charges
within it. The stints of a conversation never overlap, and each entry replaces that stint's last.
So nothing is counted twice after a resume, a fork or an import, and a server that was away catches
up by reading the log again.

Where an agent tells its cost only as a running total, the growth of that total is a *bill*. A bill
is shared among the charges of its time. What no bill covers is estimated from a table of prices.

| File | Job |
|---|---|
| `reader.py` | Reads each agent's log and channel after it has printed |
| `bookkeeper.py` | Begins and ends the stints, and enters them in the ledger |
| `costs.py` | From charges and bills to dollars by day and model. It is pure |
| `totals.py` | The ledger's sums by day, project, agent and model; today's for the status line |

A plan's workers are entered by `plans/workers/meter.py` instead.
"""
