from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result


def spending(call: CommandCall) -> None:
    result = call.result()
    if not result["entries"]:
        print_result("Nothing was spent in that time.")
        return
    total = result["total"]
    rows = [*result["entries"], {"day": "total", **total}]
    print_result(rows, ("day", "project", "agent", "model", "tokens", "cost"))
    if total["estimated_tokens"]:
        print_result("~ marks an estimate, from tokens and a table of prices.")
    if total["unpriced_tokens"] and total["cost_usd"]:
        print_result("+ marks a sum that leaves out tokens of unknown price.")
