import os

from termdeck.cli.asking import agreed, ask, can_ask
from termdeck.cli.call import CommandCall
from termdeck.cli.fronts.worktrees import chosen_worktree, joined_patches
from termdeck.cli.pager import page
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

_WAYS = {"merge": "merge", "squash": "squash", "pr": "pull request", "keep": "keep"}
_FALLS_SHORT = "; --partial lands it as it is"
_NO_TARGET = "; give --into BRANCH"


def plan_merge(call: CommandCall) -> None:
    _land(call)


def worktree_finish(call: CommandCall) -> None:
    if can_ask() and not any(call.arguments[way] for way in _WAYS):
        chosen = chosen_worktree(call)
        patch = joined_patches(call.run("worktree diff", {"worktree": call.path(chosen["path"])}))
        page(patch.splitlines() or ["Nothing has changed."])
        base = one_line(call.arguments["into"] or chosen["base"] or "a branch")
        answer = ask(f"[m]erge into {base}, [s]quash, [p]ull request, or [k]eep the branch").lower()
        way = next((way for way, word in _WAYS.items() if answer and word.startswith(answer)), None)
        if way is None:
            raise TermdeckError("nothing was changed; answer m, s, p or k to go ahead")
        call.arguments[way] = True
    _land(call)


def _land(call: CommandCall) -> None:
    """At a terminal, ask for what a refusal says is missing."""
    if can_ask():
        # gpg runs under the server, and would find no terminal to ask for its passphrase on.
        os.environ.setdefault("GPG_TTY", os.ttyname(0))
    while True:
        try:
            call.show(call.result())
            return
        except TermdeckError as error:
            said = one_line(str(error), 600)
            if can_ask() and said.endswith(_FALLS_SHORT):
                if not agreed(f"{said.removesuffix(_FALLS_SHORT)}. Land it as it is?"):
                    raise TermdeckError("nothing was merged; answer y to go ahead") from None
                call.arguments["partial"] = True
            elif can_ask() and said.endswith(_NO_TARGET):
                call.arguments["into"] = ask(f"{said.removesuffix(_NO_TARGET)}. Land it on")
                if not call.arguments["into"]:
                    raise TermdeckError("nothing was merged; name a branch to go ahead") from None
            else:
                raise
