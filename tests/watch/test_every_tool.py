"""Call every tool that each real agent offers the model, so that a new one tests itself.

The tools and their arguments come from the agent's own requests. Each call, from the main thread
and from a subagent, must soon have finished, or be in the inbox and take an answer.
"""

import itertools
import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.agents import ModelLog, add_mcp_server, signals_of, start_agent
from tests.harness.waiting import until
from tests.rig.mock_model import read_turn

pytestmark = pytest.mark.agents

SILENCE_SECONDS = 30
"""For so long an agent may neither finish nor ask. The shortest wait for a subagent is 10 s."""
NUMBERS = itertools.count()
ENDLESS = 16
"""More requests to the model than any one call leads to."""
AUTO_MODES = ("default", "read-only")
"""In these, Claude Code wants a check that the mock lacks, and asks in dialogs of another form."""
MUST_ASK = {
    "claude": {"Bash", "WebFetch", "AskUserQuestion", "mcp__notes__save_note"},
    "codex": {"exec_command", "mcp__notes__save_note"},
    "opencode": {"bash", "question", "notes_save_note"},
}
"""If these ask nothing, then the arguments are wrong, and the test shows nothing."""


def tools_in(body):
    """The JSON schema of each tool in one request, by name."""
    lists = [body.get("tools"), *(item.get("tools") for item in body.get("input", []))]
    groups = (tool for tools in lists for tool in tools or [])
    members = (one for tool in groups for one in tool.get("tools") or [tool.get("function", tool)])
    return {one["name"]: one for one in members if "name" in one}


def said(body):
    return json.dumps(body.get("messages") or body.get("input"))


def is_scripted_by(body, mark):
    """A subagent's parent has the script too, but in lower case."""
    turn = read_turn(body)
    return f"SAY: {mark}" in turn.prompt and turn.tools and not turn.output_fields


def has_same_thread(body, other):
    """Claude Code adds a prompt of its own after loading tools, so the script no longer tells."""
    ours, theirs = ([part["text"] for part in one.get("system", [])[-1:]] for one in (body, other))
    return bool(ours) and ours == theirs


class Caller:
    def __init__(self, termdeck, agent, mode, in_subagent):
        self.termdeck, self.agent, self.mode = termdeck, agent, mode
        self.in_subagent = in_subagent
        self.model, self.session = ModelLog(), None
        self.restart()

    def restart(self):
        if self.session:
            self.termdeck.call("close", session=self.session)
        self.session = start_agent(
            self.termdeck, self.agent, permission=self.mode, size="120x40", tab=True
        )

    def call_all(self):
        """Returns the tools that asked for something."""
        asking = set()
        for name, script in list(self.scripts()):
            if self.run(script)[1]:
                asking.add(name)
            # The next call should not be made in another mode or folder. Nor beside an earlier
            # subagent: in auto mode, one that is woken sees its script again, and repeats it.
            wakes = self.in_subagent and self.mode in AUTO_MODES
            moves = not self.in_subagent and re.search("(?i)mode$|worktree", name)
            # A goal starts turn after turn, also where the agent is idle between two of them.
            if wakes or moves or name.endswith("create_goal"):
                self.restart()
        return asking

    def run(self, script):
        """Run one turn, answering all that it asks. Returns its last request and its signals."""
        termdeck, session = self.termdeck, self.session
        mark = f"turn{next(NUMBERS)}x"
        script = f"{script} SAY: {mark}"
        if self.in_subagent:
            script = "SUBAGENT: " + re.sub(r"\b[A-Z]+:", lambda word: word[0].lower(), script)
        termdeck.call("prompt", session=session, text=script)
        asked, later, own, active_at = [], [], [], time.monotonic()

        def is_over():
            nonlocal active_at
            news = self.model.news(holding=mark)
            later.extend(news)
            for body in news:
                if is_scripted_by(body, mark) or (own and has_same_thread(body, own[0])):
                    own.append(body)
            if waiting := signals_of(termdeck, session, pending=True):
                asked.append(waiting[0])
                self.answer(waiting[0])
                active_at = time.monotonic()
                return False
            silent = time.monotonic() - active_at
            assert silent < SILENCE_SECONDS, f"{script}\n{termdeck.screen(session)}"
            # A goal makes Codex start turn after turn.
            return len(later) > ENDLESS or (own and termdeck.session(session)["state"] == "idle")

        until(is_over, lambda: f"{script}\n{termdeck.screen(session)}")
        if len(later) > ENDLESS:
            self.restart()
        return own[-1], asked

    def answer(self, request):
        assert request["takes"] or request["choices"], request["detail"]
        if request["kind"] == "approval":
            self.termdeck.call("approve", request=request["id"])
        else:
            text = request["choices"][0] if request["choices"] else "sample"
            self.termdeck.call("answer", request=request["id"], text=text)

    def scripts(self):
        """Each tool of the thread, with the directive that calls it."""
        body = until(self.request_with_all_tools)
        # Claude Code only names most of its tools, until they are asked for.
        if deferred := re.findall(
            r"deferred tools are now available.*?:\\n(.*?)\\n\\n", said(body)
        ):
            lines = (line for told in deferred for line in told.split("\\n"))
            names = [*dict.fromkeys(line.partition(":")[0] for line in lines)]
            search = {"query": f"select:{','.join(names)}", "max_results": len(names)}
            body, _ = self.run(f"CALL: ToolSearch {json.dumps(search)}")
        for name, tool in tools_in(body).items():
            if schema := tool.get("input_schema") or tool.get("parameters"):
                yield name, f"CALL: {name} {json.dumps(self.sample(schema, name))}"
            if name == "exec":
                yield from self.scripted_tools()

    def request_with_all_tools(self):
        """Claude Code takes prompts before its MCP servers have told it their tools."""
        body, _ = self.run("")
        return body if self.agent != "claude" or "mcp__notes__" in json.dumps(body) else None

    def scripted_tools(self):
        """Codex's other tools are functions in JavaScript, and are declared in TypeScript."""
        listing = "text('TOOLS' + JSON.stringify(ALL_TOOLS) + 'TOOLS')"
        body, _ = self.run(f"CALL: exec {json.dumps(listing)}")
        output = body["input"][-1]["output"]
        text = output if isinstance(output, str) else "".join(part["text"] for part in output)
        for tool in json.loads(text.split("TOOLS")[1]):
            declared = re.search(r"\(args: \{(.*?)\}\): Promise", tool["description"], re.S)
            fields = re.findall(
                r"(\w+)(\??): (\w*)", re.sub("//.*", "", declared[1] if declared else "")
            )
            schema = {
                "type": "object",
                "properties": {name: {"type": kind} for name, _, kind in fields},
                "required": [name for name, optional, _ in fields if not optional],
            }
            arguments = self.sample(schema, tool["name"])
            if not declared:
                arguments = (
                    f"*** Begin Patch\n*** Add File: new{next(NUMBERS)}\n+a\n*** End Patch\n"
                )
            code = f"text(await tools.{tool['name']}({json.dumps(arguments)}));"
            yield tool["name"], f"CALL: exec {json.dumps(code)}"

    def sample(self, schema, name):
        """The least that a schema asks for. By its name, a value is made fit to be acted on."""
        schema = (schema.get("anyOf") or schema.get("oneOf") or [schema])[0] | schema
        if "const" in schema or "enum" in schema:
            return schema.get("const") or schema["enum"][0]
        match schema.get("type"):
            case "object":
                known = schema.get("properties", {})
                wanted = [*schema.get("required", []), *(known.keys() & {"command", "script"})]
                given = {field: self.sample(known.get(field, {}), field) for field in wanted}
                return given | {field: v for field, v in FIXED.items() if field in known}
            case "array":
                count = max(1, schema.get("minItems", 1))
                return [self.sample(schema.get("items", {}), name) for _ in range(count)]
            case "number" | "integer":
                return max(1, schema.get("minimum", 1))
            case "boolean":
                return False
        return self.words(name)

    def words(self, name):
        number, name = next(NUMBERS), name.lower().replace("_", "")
        if name in ("command", "cmd"):
            return f"python3 -c 'print({number})'"
        if "url" in name:
            return os.environ["MOCK_MODEL_URL"]
        if "path" in name:
            file = self.termdeck.folder / f"file{number}.{'ipynb' if 'notebook' in name else 'txt'}"
            file.write_text("old\n")
            return str(file)
        return WORDS.get(name, f"word{number}")


FIXED = {
    "sandbox_permissions": "require_escalated",
    "justification": "May I?",
    "timeout_ms": 10_000,
}
"""Optional arguments that make an agent ask, or keep it from waiting long."""
WORDS = {
    "oldstring": "old",
    "cron": "0 0 1 6 *",
    "script": "export const meta = {name: 'sample', description: 'Does nothing'}",
}


PAIRS = [*itertools.product(MUST_ASK, ("ask", "edits")), *(("claude", mode) for mode in AUTO_MODES)]
LENGTHY = pytest.mark.lengthy


@pytest.mark.parametrize(
    ("agent", "mode"),
    [pair if pair == ("claude", "ask") else pytest.param(*pair, marks=LENGTHY) for pair in PAIRS],
)
def test_each_tool_finishes_or_is_answered_from_the_inbox(termdeck, agent, mode):
    subprocess.run("git init -q; git commit -qm a --allow-empty", shell=True, cwd=termdeck.folder)
    termdeck.configure("[prompts]\nsettle_seconds = 0.05")
    add_mcp_server(termdeck)
    # Subagents are slow to call in auto mode, and `read-only` shows them the same dialogs.
    threads = [False] if mode == "default" else [False, True]
    callers = [Caller(termdeck, agent, mode, in_subagent) for in_subagent in threads]
    with ThreadPoolExecutor() as pool:
        in_main, *in_subagents = pool.map(Caller.call_all, callers)
    assert in_main >= MUST_ASK[agent]
    for asking in in_subagents:
        assert asking >= MUST_ASK[agent] - {"AskUserQuestion", "question"}
