from termdeck.cli.asking import agreed, can_ask
from termdeck.cli.call import CommandCall
from termdeck.commands.handlers.worktrees import named
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible
from termdeck.workspace.worktrees.listing import LinkedWorktree, unsaved_in


def worktree_diff(call: CommandCall) -> None:
    print(joined_patches(call.result()), end="")


def worktree_remove(call: CommandCall) -> None:
    if can_ask() and not call.arguments["lose"]:
        linked = chosen_worktree(call)
        unsaved = unsaved_in(linked)
        if losses := unsaved.losses(linked):
            if not agreed(f"Remove {one_line(linked.name)}, and lose {' and '.join(losses)}?"):
                raise TermdeckError("nothing was removed; answer y to go ahead")
            call.arguments["lose"] = unsaved.code(linked)
    call.show(call.result())


def joined_patches(files: list[dict[str, str]]) -> str:
    return visible("".join(file["patch"] for file in files))


def chosen_worktree(call: CommandCall) -> LinkedWorktree:
    return named(call.context(), call.arguments["worktree"])
