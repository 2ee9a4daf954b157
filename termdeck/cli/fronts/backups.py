import time

from termdeck.cli.call import Call
from termdeck.cli.printing import print_result


def backup_list(call: Call) -> None:
    rows = [
        row | {"taken": time.strftime("%Y-%m-%d %H:%M", time.localtime(row["created_at"]))}
        for row in call.result()
    ]
    print_result(rows, ("taken", "bytes", "name"))
