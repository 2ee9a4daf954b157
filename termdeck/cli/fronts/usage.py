import time
from collections.abc import Iterator

from termdeck.cli.call import CommandCall
from termdeck.cli.fronts.spending import Row, print_spending
from termdeck.cli.printing import print_result
from termdeck.core.gauges import ContextUse

_SESSION_COLUMNS = ("id", "name", "cpu", "memory", "processes", "tokens", "cost", "warning")


def usage(call: CommandCall) -> None:
    result = call.result()
    if by := list(dict.fromkeys(call.arguments.get("by") or ())):
        print_spending(result["entries"], by, result["spent"])
        return
    rows = list(map(_session, [*result["sessions"], {"name": "total", **result["total"]}]))
    has_context = any(row["context"] for row in rows)
    print_result(rows, (*_SESSION_COLUMNS, "context") if has_context else _SESSION_COLUMNS)
    if windows := [row for account in result["accounts"] for row in _windows(account)]:
        print()
        print_result(windows, ("account", "window", "used", "resets", "folder"))
    if result["entries"]:
        for key in ("project", "agent", "model"):
            print()
            print_result(result[f"by_{key}"], (key, "tokens", "cost"))
        print()
        print_spending(result["by_day"], ["day"], result["spent"])


def _session(row: Row) -> Row:
    told = row["context"]
    context = ContextUse(told["tokens"], told["size"] or 0, told["estimated"]) if told else None
    return {
        **row,
        "cpu": f"{row['cpu_percent']:.0f}%",
        "memory": f"{row['memory_bytes'] / 2**20:.0f}M",
        "context": context and context.text,
    }


def _windows(account: Row) -> Iterator[Row]:
    for window in account["windows"]:
        resets_at = window["resets_at"]
        yield {
            "account": "/".join(filter(None, [account.get("machine"), account["name"]])),
            "window": window["name"],
            "used": f"{window['used_percent']:.0f}%",
            "resets": resets_at and time.strftime("%Y-%m-%d %H:%M", time.localtime(resets_at)),
            "folder": account["folder"],
        }
