from collections.abc import Mapping, Sequence
from typing import Any

from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result

Row = Mapping[str, Any]


def spending(call: CommandCall) -> None:
    result = call.result()
    print_spending(result["entries"], ("day", "project", "agent", "model"), result["total"])


def print_spending(entries: Sequence[Row], keys: Sequence[str], total: Row) -> None:
    if not entries:
        print_result("Nothing was spent in that time.")
        return
    print_result([*entries, {keys[0]: "total", **total}], (*keys, "tokens", "cost"))
    if any("~" in str(row["cost"]) for row in (*entries, total)):
        print_result("~ marks an estimate, from tokens and a table of prices.")
    if total["unpriced_tokens"] and total["cost_usd"]:
        print_result("+ marks a sum that leaves out tokens of unknown price.")
    if total["uncounted"] and total["cost_usd"]:
        print_result("+ marks a sum that leaves out an agent that reports no spending.")
