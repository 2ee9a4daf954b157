from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result


def ls(call: CommandCall) -> None:
    rows, (first, *others) = call.result(), call.command.columns
    machine = ["machine"] if call.is_remote else []
    stale = ["stale"] if any(row.get("stale") for row in rows) else []
    print_result(rows, [first, *machine, *stale, *others])


def capture(call: CommandCall) -> None:
    call.show("\n".join(call.result()["rows"]).rstrip("\n"))
