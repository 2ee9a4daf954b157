from termdeck.cli.asking import agreed, ask, can_ask
from termdeck.cli.call import CommandCall
from termdeck.cli.pager import page
from termdeck.commands.handlers.worktrees import named
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible
from termdeck.workspace.worktrees.listing import LinkedWorktree, unsaved_in

_WAYS = ("merge", "squash", "keep")


def worktree_diff(call: CommandCall) -> None:
    print(_joined(call.result()), end="")


def worktree_finish(call: CommandCall) -> None:
    if can_ask() and not any(call.arguments[way] for way in _WAYS):
        linked = _chosen(call)
        patch = _joined(call.run("worktree diff", {"worktree": str(linked.path)}))
        page(patch.splitlines() or ["Nothing has changed."])
        base = one_line(call.arguments["into"] or linked.base)
        answer = ask(f"[m]erge into {base}, [s]quash, or [k]eep the branch").lower()
        way = next((way for way in _WAYS if answer and way.startswith(answer)), None)
        if way is None:
            raise TermdeckError("nothing was changed; answer m, s or k to go ahead")
        call.arguments[way] = True
    call.show(call.result())


def worktree_remove(call: CommandCall) -> None:
    if can_ask() and not call.arguments["lose"]:
        linked = _chosen(call)
        unsaved = unsaved_in(linked)
        if losses := unsaved.losses(linked):
            if not agreed(f"Remove {one_line(linked.name)}, and lose {' and '.join(losses)}?"):
                raise TermdeckError("nothing was removed; answer y to go ahead")
            call.arguments["lose"] = unsaved.code(linked)
    call.show(call.result())


def _joined(files: list[dict[str, str]]) -> str:
    return visible("".join(file["patch"] for file in files))


def _chosen(call: CommandCall) -> LinkedWorktree:
    return named(call.context(), call.arguments["worktree"])
