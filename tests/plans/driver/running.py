"""Run plans whose workers are shell scripts. A step's script is named after its title."""

import subprocess
from pathlib import Path

import pytest

from termdeck.core.errors import TermdeckError
from tests.harness.waiting import until

_WORKER = """\
report() { printf '<<<BEGIN>>>\\n%s\\n<<<END>>>\\n' "${1:-done}" > "$TERMDECK_OUTPUT_FILE"; }
await() { until [ -e "$HERE/$1" ]; do sleep 0.05; done; }
HERE=$(dirname "$0") TRY=$TERMDECK_ATTEMPT
NAME=$(sed -n 's/^## Step [^ ]* \\([a-z0-9]*\\).*/\\1/p' "$TERMDECK_PROMPT_FILE" | head -n 1)
[ "$TERMDECK_ROLE" = reviewer ] && NAME=reviewer
echo "$NAME" >> "$HERE/calls"
cp "$TERMDECK_PROMPT_FILE" "$HERE/$NAME.$TRY.prompt"
if [ -e "$HERE/$NAME.sh" ]; then . "$HERE/$NAME.sh"
elif [ "$NAME" = reviewer ]; then report REVIEW_PASS
else echo "$NAME" >> "$NAME.txt"; report; fi
"""


def step(name, extra=""):
    return f"{name} `accept: test -s {name}.txt` {extra}".strip()


def bullets(*steps, heading="Together"):
    return f"## {heading}\n\n" + "".join(f"- {one}\n" for one in steps) + "\n"


def numbered(*steps, heading="In order"):
    return f"## {heading}\n\n" + "".join(f"{n}. {one}\n" for n, one in enumerate(steps, 1)) + "\n"


class Plans:
    def __init__(self, termdeck):
        self.termdeck, self.folder = termdeck, termdeck.folder
        self.scripts = self.folder.parent / "scripts"
        self.scripts.mkdir()
        (self.scripts / "worker").write_text(_WORKER)
        self.worker = f"exec sh {self.scripts}/worker"

    def git(self, *words, cwd=None):
        known = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
        done = subprocess.run(
            ["git", *known, *words], cwd=cwd or self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def init(self, **files):
        self.git("init", "-q", "-b", "main")
        for name, text in {"README": "shop\n", **files}.items():
            (self.folder / name).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-qm", "Begin")

    def configure(self, text):
        self.termdeck.configure(text)
        self.termdeck.call("server reload")

    def panes(self, id, **options):
        return [one for one in self.termdeck.call("ls", **options) if id in one["name"]]

    def signals(self, id):
        mine = {f"run-{id}", *(one["id"] for one in self.panes(id, all=True))}
        return [one for one in self.termdeck.call("signals") if one["session"] in mine]

    def script(self, **scripts):
        for name, text in scripts.items():
            (self.scripts / f"{name}.sh").write_text(text + "\n")

    def write(self, text):
        (self.folder / "PLAN.md").write_text(f"# Shop\n\n{text}")

    def start(self, text=None, **options):
        if text:
            self.write(text)
        worker = {} if "agent" in options else {"agent_command": self.worker}
        return self.call("run", file="PLAN.md", **worker | options)["id"]

    def run(self, text=None, **options):
        self.start(text, **options)
        return self.wait()

    def call(self, command, **arguments):
        return self.termdeck.call(f"plan {command}", **arguments)

    def refusal(self, command, **arguments):
        with pytest.raises(TermdeckError) as refused:
            self.call(command, **arguments)
        return str(refused.value)

    def wait(self):
        return self.call("watch")

    def status(self):
        return self.call("status")

    def until(self, condition):
        def holds():
            status = self.status()
            return status if condition(status) else None

        return until(holds, lambda: f"{self.status()}\n{self.termdeck.log()}")

    def calls(self):
        path = self.scripts / "calls"
        return path.read_text().split() if path.exists() else []

    def await_call(self, name, times=1):
        until(lambda: self.calls().count(name) >= times, lambda: str(self.status()))

    def release(self, name="go"):
        (self.scripts / name).touch()

    def prompt(self, name, attempt=1):
        return (self.scripts / f"{name}.{attempt}.prompt").read_text()

    def show(self, run, path):
        return self.git("show", f"{run['branch']}:{path}")

    def files(self, run):
        return self.git("ls-tree", "-r", "--name-only", run["branch"]).split()

    def subjects(self, run):
        return self.git("log", "--reverse", "--format=%s", f"main..{run['branch']}").splitlines()


def by_title(run):
    return {one["title"].split()[0]: one for one in run["steps"]}


def states(run):
    return {name: one["label"] for name, one in by_title(run).items()}


def endings(one):
    return [attempt["outcome"]["ending"] for attempt in one["history"]]


def record(run, name):
    return Path(run["folder"], name).read_text()
