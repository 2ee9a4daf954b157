import json

from termdeck.core.spending import LedgerSum, Spending, dollars
from termdeck.store.database import open_database
from termdeck.store.ledger import (
    SESSION,
    Spender,
    ledger_by,
    ledger_sums,
    ledger_total,
    record_costs,
    record_gap,
    record_total,
)
from termdeck.store.migrations import MIGRATIONS


def test_a_running_total_is_split_over_the_days_and_a_repeat_adds_nothing(paths, opened):
    database = opened(paths.database, MIGRATIONS)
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


def test_the_runs_of_format_10_become_its_first_entries(paths, opened):
    old = open_database(paths.database, MIGRATIONS[:10])
    content = json.dumps({"options": {"agent": "codex"}})
    for id, cost in (("a", 0), ("b", 1.5)):
        old.execute_sql(
            "INSERT INTO run VALUES (?, ?, 0, 0, 100, ?, ?)", (id, '"/shop"', cost, content)
        )
    old.close()
    entries = ledger_by(opened(paths.database, MIGRATIONS), ["agent"], ["/shop"])
    assert entries == [
        ({"agent": "codex"}, LedgerSum(tokens=200, cost_usd=1.5, unpriced_tokens=100))
    ]


def test_a_sessions_entries_are_replaced_never_shrink_and_count_for_no_cap(paths, opened):
    database = opened(paths.database, MIGRATIONS)
    spender, day = Spender("one", "/shop", "claude", "", SESSION), "2030-01-01"
    record_costs(database, spender, {(day, ""): Spending(cost_usd=1)})
    for tokens in (10, 20, 20, 5):
        record_costs(database, spender, {(day, "m"): Spending(tokens=tokens, cost_usd=tokens / 10)})
    for _ in range(2):
        record_gap(database, Spender("two", "/shop", "agy", "", SESSION), day)
    [(_, total)] = ledger_sums(database, (), day)
    assert (total.tokens, total.uncounted, total.cost_text) == (20, 1, "$2.00+")
    assert ledger_total(database) == Spending() and ledger_by(database, ["agent"], None) == []


def test_a_cost_under_a_cent_has_one_mark():
    assert [dollars(one, estimated=True) for one in (0.001, 0.02)] == ["<$0.01", "~$0.02"]
