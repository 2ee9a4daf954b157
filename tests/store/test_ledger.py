import json

from termdeck.core.spending import Spending
from termdeck.store.database import open_database
from termdeck.store.ledger import Spender, ledger_by, ledger_total, record_total
from termdeck.store.migrations import MIGRATIONS


def test_a_running_total_is_split_over_the_days_and_a_repeat_adds_nothing(paths):
    database = open_database(paths.database, MIGRATIONS)
    spender = Spender("one", "/shop", "codex", "m", "worker")
    for day, tokens in (("2030-01-01", 4), ("2030-01-01", 10), *[("2030-01-02", 15)] * 2):
        record_total(database, spender, Spending(tokens=tokens, cost_usd=tokens / 2), day)
    days = ledger_by(database, ["day", "project"], ["/shop"])
    assert [(keys["project"], one.tokens, one.cost_usd) for keys, one in days] == [
        ("/shop", 10, 5),
        ("/shop", 5, 2.5),
    ]
    assert ledger_total(database, ["/blog"]) == Spending()
    assert ledger_total(database, since="2030-01-02").tokens == 5


def test_the_runs_of_format_10_become_its_first_entries(paths):
    old = open_database(paths.database, MIGRATIONS[:10])
    content = json.dumps({"options": {"agent": "codex"}})
    for id, cost in (("a", 0), ("b", 1.5)):
        old.execute_sql(
            "INSERT INTO run VALUES (?, ?, 0, 0, 100, ?, ?)", (id, '"/shop"', cost, content)
        )
    old.close()
    entries = ledger_by(open_database(paths.database, MIGRATIONS), ["agent"], ["/shop"])
    assert entries == [
        ({"agent": "codex"}, Spending(tokens=200, cost_usd=1.5, unpriced_tokens=100))
    ]
