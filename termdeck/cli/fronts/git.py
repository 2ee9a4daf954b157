from termdeck.cli.call import CommandCall
from termdeck.core.text import visible
from termdeck.workspace.files.names import shown


def git_status(call: CommandCall) -> None:
    status = call.result()
    facts = [
        status["branch"] or f"detached at {status['commit'][:8]}",
        "" if status["commit"] else "no commits yet",
        *(f"{status[way]} {way}" for way in ("ahead", "behind") if status[way]),
        status["operation"] and f"{status['operation']} in progress",
    ]
    print(shown(", ".join(filter(None, facts))))
    for change in status["changes"]:
        notes = ", ".join(filter(None, [change["conflict"], *change["sessions"]]))
        print(shown(f"{change['code']} {change['path']}" + (notes and f"  ({notes})")))


def git_log(call: CommandCall) -> None:
    call.show([commit | {"id": commit["id"][:8]} for commit in call.result()])


def git_diff(call: CommandCall) -> None:
    for file in call.result():
        print(visible(file["patch"]), end="")
