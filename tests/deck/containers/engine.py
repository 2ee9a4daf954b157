"""Stands in for docker and podman: it checks its arguments, notes them, and runs the command."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path


def main():
    if sys.argv[1] == "info":
        told = Path(sys.argv[0] + ".info")
        print(told.read_text() if told.exists() else '{"SecurityOptions": []}')
        return 0
    parser = argparse.ArgumentParser(allow_abbrev=False)
    verbs = parser.add_subparsers(dest="verb", required=True)
    remove, run = verbs.add_parser("rm"), verbs.add_parser("run")
    remove.add_argument("-f", action="store_true", required=True)
    remove.add_argument("name")
    for flag in ("--rm", "--init", "-i", "-t"):
        run.add_argument(flag, action="store_true")
    for option in ("--name", "-w", "--user", "--userns", "--detach-keys"):
        run.add_argument(option)
    for option in ("-v", "-e"):
        run.add_argument(option, action="append", default=[])
    run.add_argument("image")
    run.add_argument("command", nargs=argparse.REMAINDER)
    asked = parser.parse_args()
    here = Path(sys.argv[0]).parent
    with (here / "asked").open("a") as file:
        file.write(json.dumps(vars(asked) | {"words": sys.argv}) + "\n")
    if asked.verb == "rm":
        return 0

    assert asked.user == f"{os.getuid()}:{os.getgid()}" or asked.userns == "keep-id"
    assert os.isatty(0) or not asked.t, "the input device is not a TTY"
    mounts = [mount.split(":") for mount in asked.v]
    assert all(os.path.exists(mount[0]) for mount in mounts)
    env = {"PATH": f"{here / 'image'}:{os.environ['PATH']}"}
    for name, given, value in (entry.partition("=") for entry in asked.e):
        if given or name in os.environ:  # Docker and Podman pass over a name that is not set.
            env[name] = value if given else os.environ[name]
    for path in (asked.w, env.get("TERMDECK_OUTPUT_FILE", asked.w)):
        assert any(path.startswith(mount[1]) and mount[0] == mount[1] for mount in mounts), path
    return subprocess.run(
        sys.argv[sys.argv.index(asked.image) + 1 :], cwd=asked.w, env=env
    ).returncode


if __name__ == "__main__":
    sys.exit(main())
