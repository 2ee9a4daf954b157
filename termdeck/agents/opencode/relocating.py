"""Give an OpenCode conversation another folder. This blocks.

OpenCode works in the folder that its database has for a conversation, wherever it is started.
Importing a conversation that it already has changes only that, to the folder of the import.
"""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from typing import IO

from termdeck.agents.logs.base import Env
from termdeck.agents.logs.fields import parse_object
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

_SECONDS = 90


def import_in(folder: str, conversation: str, program: Sequence[str], env: Env) -> None:
    def run(*words: str, given: str = "", output: IO[str] | int = subprocess.DEVNULL) -> None:
        try:
            done = subprocess.run(
                [*program, *words],
                cwd=folder,
                env={**env, "PWD": folder},
                input=given.encode(),
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=_SECONDS,
                start_new_session=True,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise TermdeckError(f"`opencode {words[0]}` failed: {error}") from error
        if done.returncode:
            said = one_line(done.stderr.decode(errors="replace"), 300)
            raise TermdeckError(f"`opencode {words[0]}` failed: {said}")

    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as exported:
        run("export", conversation, output=exported)
        exported.seek(0)
        info = parse_object(exported.read()).get("info")
    # Not by a file, which a `program` that runs in a container could not see.
    run("import", "/dev/stdin", given=json.dumps({"info": info, "messages": []}))
