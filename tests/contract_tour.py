"""Use the real product once through, and collect the names in all the JSON that it prints.

Each list is given at least one item and each optional object a value, or their fields would be
missed.
"""

import json
import shlex
import subprocess
import time

import psutil

from tests.harness.agents import await_request, install_fake, start_agent
from tests.harness.machines import await_link
from tests.harness.waiting import until
from tests.plans.drafting.scripted import GOOD, scripted
from tests.plans.driver.running import Plans, numbered, step
from tests.ralph.scripted import Scripted, call, done
from tests.server.http.calling import Client
from tests.turns.meter.test_meter import install_stand_ins

_FREE_KEYS = ("args", "gaps", "turned", "uncovered", "value")
"""Objects whose keys are data, and no fields."""
_VARIABLES = {
    f"TERMDECK_{name}"
    for name in (
        *("SESSION", "SESSION_ID", "SESSION_NAME", "PROJECT", "PROJECT_DIR", "BRANCH", "PORT"),
        *("SELECTION", "EVENT", "PROMPT_FILE", "OUTPUT_FILE", "NONCE", "DECISIONS_FILE", "ROLE"),
        *("RUN", "STEP", "ATTEMPT"),
    )
}
"""Those that the manual shows. The others are termdeck's own business."""
_CONFIG = """\
[commands.variables]
run = "env > {out}/command.tmp; mv {out}/command.tmp {out}/command.env"
in = "background"

[[hooks]]
on = ["approval", "finished", "attached"]
run = "cat >> {out}/hooks"

[[hooks]]
on = "approval"
run = "env > {out}/hook.tmp; mv {out}/hook.tmp {out}/hook.env"

[[policy.rules]]
decision = "allow"
command = "make test"
"""


def paths_in(value, above=""):
    """Such as `steps` and `steps.id`. An array counts as each of its items."""
    if isinstance(value, list):
        return {path for item in value for path in paths_in(item, above)}
    if not isinstance(value, dict) or above.removesuffix(".").rpartition(".")[2] in _FREE_KEYS:
        return set()
    inner = (paths_in(item, f"{above}{name}.") for name, item in value.items())
    return {above + name for name in value}.union(*inner)


class Tour:
    def __init__(self, termdeck):
        self.termdeck, self.seen, self.asked = termdeck, set(), set()
        self.out = termdeck.folder.parent / "out"
        self.out.mkdir()
        install_fake(termdeck, _CONFIG.format(out=self.out))
        self.plans = Plans(termdeck)
        self.plans.init()
        self.api = Client(termdeck)

    def take(self, lab):
        setup(self, lab)  # First, since a deck with another machine prints more fields.
        for part in (files, plans, agents, usage_windows):
            part(self)

    def note(self, name, value):
        self.seen |= {f"{name} {path}" for path in paths_in(value)}

    def json(self, command, *words):
        """A command such as `doctor` may print its answer and exit with 1."""
        ran = self.termdeck.run(*command.split(), "--json", *words, status=None)
        assert ran.stdout, f"{command}: {ran.stderr}"
        self.asked.add(command)
        self.note(f"field {command}", value := json.loads(ran.stdout))
        return value

    def export(self, command, *words):
        """These commands print JSON without `--json`."""
        printed = self.termdeck.run(*command.split(), *words).stdout
        self.note(f"field {command}", json.loads(printed))

    def each(self, *commands):
        for command in commands:
            self.json(command)

    def get(self, route, **names):
        self.note(f"route GET {route} gives", self.api.get(route.format(**names)))

    def variables(self, whose):
        file = until(lambda: (self.out / f"{whose}.env").exists() and self.out / f"{whose}.env")
        names = (line.partition("=")[0] for line in file.read_text().splitlines())
        self.seen |= {f"variable {whose} {name}" for name in names if name in _VARIABLES}

    def dump(self, whose):
        """A shell line that keeps its environment for `variables`."""
        file = shlex.quote(str(self.out / whose))
        return f"env > {file}.tmp; mv {file}.tmp {file}.env"


def agents(tour):
    termdeck = tour.termdeck
    api = start_agent(termdeck, "fake", name="api", model="claude-sonnet-4-5")
    termdeck.call("prompt", session=api, text="RUN: echo retries >> README\nSAY: It retries")
    request = await_request(termdeck, api)
    termdeck.call("prompt", session=api, text="ASK")
    until(lambda: (tour.out / "hook.env").exists())
    tour.each("signals", "queue list", "tab list", "hooks", "command list", "server status")
    tour.get("/v1/sessions")
    tour.get("/v1/sessions/{session}", session=api)
    tour.json("explain", api)
    tour.json("capture", api)
    termdeck.call("approve", request=request["id"])
    until(lambda: await_request(termdeck, api)["kind"] == "question")
    tour.json("signals")
    termdeck.call("answer", request=api, text="1")
    termdeck.await_state(api, "idle")
    turn = until(lambda: [one for one in tour.json("checkpoint list") if "README" in str(one)])[0]
    tour.json("checkpoint show", turn["number"])
    tour.json("checkpoint diff", turn["number"])
    tour.json("checkpoint create", "tidy")
    until(lambda: tour.json("transcript search", "retries"))
    tour.json("transcript list")
    tour.json("transcript show", api)
    tour.export("transcript export", api, "--format", "json")
    until(lambda: termdeck.session(api)["context"] and termdeck.call("usage")["entries"])
    tour.each("ls", "usage")
    tour.get("/v1/sessions")
    tour.get("/v1/sessions/{session}", session=api)
    tour.note("event sessions", tour.api.socket("/v1/events").next())

    termdeck.call("command run", name="variables", session=api, selection="some text")
    console = termdeck.attach()  # Only an agent whose last turn was seen may sleep.
    termdeck.call("focus", session=api)
    until(lambda: not termdeck.session(api)["unseen"])
    termdeck.call("sleep", session=api)
    termdeck.call("prompt", session=api, text="SAY: Awake", wait=True)
    console.close()
    termdeck.run("bundle", "export", api, "--output", tour.out / "api.zip")
    termdeck.call("layout save", name="dev")
    termdeck.call("close", session=api)
    tour.json("transcript forget", api)
    tour.json("layout list")
    tour.json("layout show", "dev")
    tour.json("layout up", "dev")
    tour.json("bundle import", tour.out / "api.zip")
    tour.variables("command")
    tour.variables("hook")

    def payloads():
        found = [json.loads(line) for line in (tour.out / "hooks").read_text().split("\n")[:-1]]
        return len({one["event"] for one in found}) == 3 and found

    for payload in until(payloads):
        tour.note(f"hook {payload['event']}", payload)
    events(tour)


def events(tour):
    tour.asked.add("events")
    for line in tour.termdeck.run("events").stdout.splitlines():
        event = json.loads(line)
        tour.note(f"event {event['type']}", event)


def files(tour):
    termdeck, git = tour.termdeck, tour.plans.git
    tour.json("init", "--name", "shop", "--check", "true")
    git("remote", "add", "origin", str(tour.out / "shop.git"))
    for stash in (True, False):
        (termdeck.folder / "README").write_text("shop\nretries\n")
        if stash:
            git("stash")
    (termdeck.folder / "old.txt").write_text("old\n")
    termdeck.run("file", "trash", "old.txt")
    termdeck.run("review", "comment", "README", "Why?", "--line", "2")
    tour.each("git status", "git diff", "git log", "git branches", "git stashes", "git remotes")
    tour.each("file list", "file trashed", "review list", "project list", "project show")
    tour.json("file search", "retries")

    both = ("--agent", "fake", "--agent", "fake", "--permission", "full")
    termdeck.run(
        "compare", "start", "--name", "cart", *both, f"DO: echo x > x; {tour.dump('pane')}"
    )
    (worktree, _) = (one["worktree"] for one in tour.json("compare list", "--wait"))
    tour.json("worktree list")
    tour.json("worktree diff", worktree)
    tour.variables("pane")


def plans(tour):
    termdeck, runs = tour.termdeck, tour.plans
    runs.script(first=f'{tour.dump("worker")}; echo one > first.txt; report "Decision: SQLite"')
    runs.write(numbered(step("first"), "second"))
    tour.json("plan check", "PLAN.md")
    reviewed = ("--agent-command", runs.worker, "--review-command", runs.worker)
    tour.json("plan run", "PLAN.md", *reviewed, "--check", tour.dump("check"))
    tour.each("plan list", "plan status", "plan report", "plan decisions")
    tour.export("plan export")
    for path in ("", "/{run}", "/{run}/events", "/{run}/summary.json"):
        tour.get(f"/v1/runs{path}", run=runs.status()["id"])
    # A step that nothing checks leaves a doubt.
    runs.script(unchecked="echo more >> README; report")
    tour.json("plan run", "--goal", "unchecked", "--agent-command", runs.worker, "--no-review")
    tour.each("plan status", "plan report")
    tour.variables("worker")
    tour.variables("check")
    author = scripted(tour.out / "author", [GOOD], ["REVIEW_PASS"])
    tour.json("plan draft", "Greet", "--agent-command", author)
    tour.json("plan drafts")
    events(tour)

    model = Scripted()
    model.script(call("write_file", path="notes.md", content="Notes\n"), done("Written"))
    words = ("--base-url", model.url, "--model", "any", "--no-confirm", "--output", "json")
    printed = termdeck.run("ralph", *words, "Take notes").stdout
    tour.note("field ralph", [json.loads(line) for line in printed.splitlines()])
    tour.json("ralph sessions show", tour.json("ralph sessions list")[0]["id"])

    # Only an agent spends, and is denied things.
    model.script(call("run_command", cmd="git push"), done("Denied"))
    termdeck.run("config", "set", "ralph.providers.openai.base_url", model.url)
    once = ("--attempts", "1", "--no-review")
    tour.json("plan run", "--goal", "Push", "--agent", "ralph", "--model", "any", *once)
    model.shutdown()
    tour.each("plan status", "plan report", "spending")


def usage_windows(tour):
    """Only an agent's own status line tells of them."""
    termdeck = tour.termdeck
    install_stand_ins(termdeck)
    termdeck.call("server reload")
    session = termdeck.session(termdeck.new(agent="claude"))
    process = psutil.Process(session["pid"])
    words = until(lambda: "--settings" in process.cmdline() and process.cmdline())
    command = json.loads(words[words.index("--settings") + 1])["statusLine"]["command"]
    window = {"used_percentage": 62, "resets_at": time.time() + 600}
    told = {"session_id": session["conversation"], "rate_limits": {"five_hour": window}}
    subprocess.run(command, shell=True, env=process.environ(), input=json.dumps(told), text=True)
    until(lambda: termdeck.call("usage")["accounts"])
    tour.json("usage")


def setup(tour, lab):
    termdeck = tour.termdeck
    termdeck.run("backup", "create")
    tour.each("agents", "backup list", "config show", "doctor", "service status")
    tour.json("agents", "claude")
    tour.json("config get", "theme")
    tour.json("policy check", "make test")
    lab.add_to(termdeck)
    await_link(termdeck, "lab", "up")
    tour.json("machine forward", "lab", "3000")
    tour.json("machine list")
