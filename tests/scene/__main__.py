"""Stage a deck of 20 sessions in throwaway folders, to look at: `python -m tests.scene`.

It prints the path of a script that runs termdeck on that deck, and ends everything when it is
interrupted or terminated. With `--machine`, `termdeck server stop --on gpu` takes the link down.
"""

import argparse
import os
import shlex
import signal
from contextlib import ExitStack

from tests.bench.scratch import scratch_product
from tests.harness.machines import OtherMachine
from tests.harness.product import PROGRAM
from tests.scene.cast import FAR_CAST, stage

_WORKER = r"""
echo Written > "$TERMDECK_STEP.txt"
printf '<<<BEGIN>>>\nI wrote it.\n<<<END>>>\n' > "$TERMDECK_OUTPUT_FILE"
"""


def write_launcher(termdeck):
    names = [name for name in os.environ if name.startswith("XDG_") or name in ("HOME", "SHELL")]
    exports = "".join(f"export {name}={shlex.quote(os.environ[name])}\n" for name in names)
    launcher = termdeck.folder.parent / "termdeck"
    launcher.write_text(
        f"#!/bin/sh\n{exports}export PS1='$ ' COLORTERM=truecolor\nunset TMUX TERMDECK_SESSION\n"
        f'cd {shlex.quote(str(termdeck.folder))} && exec {shlex.quote(PROGRAM)} "$@"\n'
    )
    launcher.chmod(0o755)
    return launcher


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--theme", default="terminal")
    parser.add_argument("--plan", action="store_true", help="also run a small plan")
    parser.add_argument("--machine", action="store_true", help="also link a machine, `gpu`")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with scratch_product() as termdeck, ExitStack() as cleanup:
        stage(termdeck)
        if given.machine:
            far = OtherMachine("gpu", termdeck.folder.parent / "gpu", delay=0.02)
            cleanup.callback(far.clean_up)
            cleanup.callback(termdeck.clean_up)  # First, or it would start that server again.
            stage(far, FAR_CAST)
            far.add_to(termdeck)
        termdeck.run("config", "set", "theme", given.theme)
        if given.plan:
            termdeck.run("plan", "run", "PLAN.md", "--agent-command", _WORKER)
        print(write_launcher(termdeck), flush=True)
        try:
            signal.pause()
        except KeyboardInterrupt:
            return


if __name__ == "__main__":
    main()
