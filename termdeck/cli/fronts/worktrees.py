from typing import Any

from termdeck.cli.asking import agreed, can_ask
from termdeck.cli.call import CommandCall
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible


def worktree_diff(call: CommandCall) -> None:
    print(joined_patches(call.result()), end="")


def worktree_remove(call: CommandCall) -> None:
    if can_ask() and not call.arguments["lose"]:
        chosen = chosen_worktree(call)
        if losses := " and ".join(chosen["losses"]):
            if not agreed(f"Remove {one_line(chosen['name'])}, and lose {losses}?"):
                raise TermdeckError("nothing was removed; answer y to go ahead")
            call.arguments["lose"] = chosen["code"]
    call.show(call.result())


def joined_patches(files: list[dict[str, str]]) -> str:
    return visible("".join(file["patch"] for file in files))


def chosen_worktree(call: CommandCall) -> Any:
    return call.run("worktree show", {"worktree": call.arguments["worktree"]})
