import time

from termdeck.cli.asking import agreed, can_ask
from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result
from termdeck.store.backups import last_sound_backup


def backup_list(call: CommandCall) -> None:
    rows = [row | {"taken": _when(row["created_at"])} for row in call.result()]
    print_result(rows, ("taken", "bytes", "name"))


def backup_restore(call: CommandCall) -> int:
    if call.arguments["backup"] is None and can_ask():
        chosen = last_sound_backup(call.paths.database)
        if chosen and not agreed(f"Go back to the backup of {_when(chosen.taken_at)}?"):
            return 1
    call.show(call.result())
    return 0


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
