import tempfile
from pathlib import Path

from termdeck.cli.call import CommandCall
from termdeck.cli.editing import run_editor
from termdeck.cli.fronts.prompts import read_text_argument
from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import private_folder


def handoff(call: CommandCall) -> None:
    arguments = call.arguments
    if arguments["dry_run"] and (arguments["edit"] or arguments["brief"] is not None):
        raise UsageError("--dry-run prints the draft; give it without --edit and --brief")
    read_text_argument(call, "brief")
    if not arguments["edit"]:
        call.show(call.result())
        return
    arguments["edit"] = False
    draft = call.run("handoff", {**arguments, "dry_run": True})
    folder = private_folder(call.paths.data / "editing")
    with tempfile.NamedTemporaryFile(
        prefix="brief-", suffix=".md", dir=folder, delete=False
    ) as new:
        new.write(f"{arguments['brief'] or draft}\n".encode(errors="replace"))
    path = Path(new.name)
    try:
        run_editor(path)
        arguments["brief"] = decode(path.read_bytes(), "the brief")
        session = call.result() if arguments["brief"].strip() else None
    except TermdeckError as error:
        raise TermdeckError(f"{error}; your brief is in {path}") from error
    path.unlink()
    if session is None:
        raise TermdeckError("the brief is empty, so nothing was handed over")
    call.show(session)
