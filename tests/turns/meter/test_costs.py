import time
from datetime import datetime

import pytest

from termdeck.core.conversation import Charge, Usage
from termdeck.core.spending import Bill, Spending
from termdeck.turns.meter.costs import costs, day_of, with_running_bill
from termdeck.turns.prices import Price

MIDNIGHT = datetime(2030, 1, 2).timestamp()
PRICES = {"cheap": Price((1, 1, 1, 1)), "dear": Price((3, 3, 3, 3))}


def charge(after_midnight, model, cost=None):
    return Charge(MIDNIGHT + after_midnight, model, Usage(input=10, cost_usd=cost))


def test_a_bill_is_shared_over_its_days_and_models_and_the_rest_is_estimated():
    charges = [charge(-5, "cheap"), charge(5, "dear"), charge(20, "dear"), charge(21, "odd")]
    found = costs([*charges, charge(22, "own", 7)], [Bill(0, MIDNIGHT + 10, 8)], PRICES, "")
    assert found == {
        ("2030-01-01", "cheap"): Spending(tokens=10, cost_usd=2),
        ("2030-01-02", "dear"): Spending(tokens=20, cost_usd=6 + 30, estimated_tokens=10),
        ("2030-01-02", "odd"): Spending(tokens=10, unpriced_tokens=10),
        ("2030-01-02", "own"): Spending(tokens=10, cost_usd=7),
    }


def test_a_bill_for_what_was_not_logged_counts_too():
    found = costs([], [Bill(MIDNIGHT, MIDNIGHT + 1, 2)], PRICES, "cheap")
    assert found == {("2030-01-02", "cheap"): Spending(cost_usd=2)}


def test_a_running_total_leaves_one_bill_a_day_for_each_count():
    bills, start = (), MIDNIGHT - 9
    for until, cost in ((-9, 0), (-5, 2), (-5, 2), (4, 3), (6, 7), (5, 6)):
        bills = with_running_bill(bills, Bill(start, MIDNIGHT + until, cost))
    bills = with_running_bill(bills, resumed := Bill(MIDNIGHT + 8, MIDNIGHT + 9, 1))
    assert bills == (Bill(start, MIDNIGHT - 5, 2), Bill(MIDNIGHT - 5, MIDNIGHT + 6, 5), resumed)


def test_a_day_ends_at_local_midnight():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EAST-9")
        time.tzset()
        days = day_of(15 * 3600 - 1), day_of(15 * 3600)
    time.tzset()
    assert days == ("1970-01-01", "1970-01-02")
