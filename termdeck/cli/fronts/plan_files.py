import sys

from termdeck.cli.call import CommandCall
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible


def plan_check(call: CommandCall) -> None:
    from termdeck.plans.parsing.preview import preview_lines

    print("\n".join(preview_lines(call.result())))


def plan_draft(call: CommandCall) -> None:
    """Only the markdown or the JSON goes to standard output, so that it can be redirected."""
    files: list[str] = []

    def tell(item: dict[str, str]) -> None:
        files.append(call.path(item["file"]))
        print(item["activity"], file=sys.stderr, flush=True)

    try:
        draft = call.run("plan draft", call.arguments, tell)
    except KeyboardInterrupt:
        if files:
            print(f"\ndrafting goes on, into {files[0]}", file=sys.stderr)
        raise
    draft["file"] = call.path(draft["file"])
    if call.json:
        call.show(draft)
    elif call.arguments["detach"]:
        print(draft["file"])
    else:
        print(visible(draft["markdown"]), end="", flush=True)
    if call.arguments["detach"]:
        return
    if not draft["objections"]:
        print(f"the critic passed it; it is kept in {draft['file']}", file=sys.stderr)
    elif draft["markdown"]:
        cure = f"edit {draft['file']}, or try more --rounds"
        raise TermdeckError(
            f"the draft has not passed; {cure}. {one_line(draft['objections'], 600)}"
        )
    else:
        raise TermdeckError(one_line(draft["objections"], 600))
