"""How a refusal begins. A log's reader knows one by this, and needs no more of the guard."""

REFUSED = "Not allowed in this run"
