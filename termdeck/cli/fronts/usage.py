from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result


def usage(call: CommandCall) -> None:
    result = call.result()
    rows = [
        row
        | {
            "cpu": f"{row['cpu_percent']:.0f}%",
            "memory": f"{row['memory_bytes'] / 2**20:.0f}M",
        }
        for row in [*result["sessions"], {"name": "total", **result["total"]}]
    ]
    print_result(rows, ("id", "name", "cpu", "memory", "processes", "tokens", "cost", "warning"))
