import re
import shutil
import sys
import time
from collections.abc import Mapping
from typing import Any

from termdeck.cli.asking import agreed, can_ask
from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result
from termdeck.core.clock import clock_text
from termdeck.core.control import ServerEnded
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import is_locked
from termdeck.core.text import one_line, plural
from termdeck.core.trust import trust_question

_LOSS = re.compile(r"removing run (?P<run>\w+) would lose (?P<what>.*); .*--lose (?P<code>\w+).*")
_DOUBTFUL_EDITS = re.compile(r"(?P<why>.*?), with these edits: (?P<edits>.*); `--edits take`.*")
_RESTART_SECONDS = 2.0
_INTERRUPTED = 130
_NARROWEST, _WIDEST = 50, 120


def plan_run(call: CommandCall) -> int:
    started = _with_trust(call)
    if call.json and (call.arguments["dry_run"] or call.arguments["detach"]):
        call.show(started)
        return 0
    if call.arguments["dry_run"]:
        from termdeck.plans.dry_run import dry_run_lines

        print_result(dry_run_lines(started))
        return 0
    for warning in started["warnings"]:
        print(f"termdeck: warning: {one_line(warning, 400)}", file=sys.stderr)
    if call.arguments["detach"]:
        print(started["id"])
        return 0
    if not call.json:
        print_result(f"run {started['id']}: {started['title']}")
    return _watch(call, started["id"])


def _with_trust(call: CommandCall) -> Any:
    """The command's result. If an agent has to trust the folder first, the user is asked."""
    try:
        return call.result()
    except TermdeckError as error:
        if not ((question := trust_question(call.said(error))) and can_ask()):
            raise
    if not agreed(question):
        raise TermdeckError("nothing was started, and the folder stays untrusted")
    call.arguments |= {"trust": True}
    return call.result()


def plan_watch(call: CommandCall) -> int:
    return _watch(call, call.run("plan status", call.arguments)["id"])


def plan_list(call: CommandCall) -> None:
    """The cost in words shows whether it is an estimate."""
    call.show([run | {"cost_usd": run["cost"]} for run in call.result()])


def plan_status(call: CommandCall) -> None:
    run = call.result()
    print_result(f"run {run['id']}: {run['title']}")
    print_result(f"{run['status']}, {run['done']} of {run['total']} steps done\n")
    rows = [step | {"state": step["label"], "note": step["activity"]} for step in run["steps"]]
    for row in rows:
        row["title"] = one_line(row["title"], 50)
    print_result(rows, ("id", "state", "attempts", "title", "note"))
    if denied := [one for one in run["doubts"] if one["kind"] == "denied"]:
        print_result("")
        for one in denied:
            cure = f"`{one['cure'] or one['options']}` allows that"
            print_result(f"{one['step']} was denied: {one['text']}; {cure}")
    print_result(["", *_whereabouts(call, run), *filter(None, [run["reason"]])])
    if any(step["state"] == "input-required" for step in run["steps"]):
        print_result("`termdeck signals --pending` lists what it waits for.")
    _point_to_report(run)


def _point_to_report(run: Mapping[str, Any]) -> None:
    if run["doubts"]:
        doubts = plural(len(run["doubts"]), "doubt")
        print_result(f"\n`termdeck plan report {run['id']}` shows {doubts}.")


def plan_report(call: CommandCall) -> None:
    from termdeck.plans.report.text import report_lines

    report = call.result()
    width = min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else sys.maxsize
    print_result([*report_lines(report, max(width, _NARROWEST)), *_whereabouts(call, report)])


def plan_resume(call: CommandCall) -> None:
    try:
        call.show(_with_trust(call))
    except TermdeckError as error:
        doubt = _DOUBTFUL_EDITS.fullmatch(call.said(error))
        if not (doubt and can_ask()):
            raise
        print_result([f"{doubt['why']}:", *(f"  {one}" for one in doubt["edits"].split(" ¦ "))])
        if not agreed("Are these edits yours, and meant for this run?"):
            cure = "undo them, or give `--edits ignore`"
            raise TermdeckError(f"nothing was changed; {cure}") from None
        call.arguments["edits"] = "take"
        call.show(_with_trust(call))


plan_retry = plan_resume


def plan_remove(call: CommandCall) -> None:
    try:
        call.show(call.result())
    except TermdeckError as error:
        loss = _LOSS.fullmatch(call.said(error))
        if not (loss and can_ask()):
            raise
        if not agreed(f"Remove run {loss['run']}, and lose {loss['what']}?"):
            raise TermdeckError("nothing was removed; answer y to go ahead") from None
        call.show(call.run("plan remove", {"run": loss["run"], "lose": loss["code"]}))


def _watch(call: CommandCall, id: str) -> int:
    try:
        run = _follow(call, id)
    except KeyboardInterrupt:
        cure = f"`termdeck plan watch {id}` shows it, and `termdeck plan cancel {id}` ends it"
        print(f"\nThe run goes on in the background; {cure}.", file=sys.stderr)
        return _INTERRUPTED
    call.show(run if call.json else [run["headline"], *_whereabouts(call, run)])
    if not call.json:
        _point_to_report(run)
    if run["shortfall"]:
        raise TermdeckError(f"run {id} {run['status']}: {run['shortfall']}")
    mergeable = run["worktree"] != run["project"] and any(one["commit"] for one in run["steps"])
    if mergeable and not (call.json or run["merged_into"]):
        print_result(f"\n`termdeck plan merge {id}` brings it into your branch.")
    return 0


def _follow(call: CommandCall, id: str) -> Any:
    """Watch a run to its end, through a restart or crash of the server, but not a stop."""
    while True:
        try:
            return call.run("plan watch", {"run": id}, _ignore if call.json else print_result)
        except ServerEnded:
            pass
        # A server that stops in good order removes its socket.
        if not call.paths.server_socket.exists():
            time.sleep(_RESTART_SECONDS)
            if not is_locked(call.paths.server_lock):
                raise TermdeckError("the server was stopped; the run goes on when it next starts")


def _ignore(_news: str) -> None:
    """Standard output is for the JSON alone."""


def _whereabouts(call: CommandCall, run: Mapping[str, Any]) -> list[str]:
    named = {
        "branch": run["branch"],
        "merged": run["merged_into"] and f"into {run['merged_into']}",
        "request": run["pull_request"],
        "files": run.get("worktree") and call.path(run["worktree"]),
        "records": run.get("folder") and call.path(run["folder"]),
        "until": run.get("until") and clock_text(run["until"], time.time()),
        "spent": None if "totals" in run else run["spent"],
    }
    return [f"{name + ':':9}{value}" for name, value in named.items() if value]
