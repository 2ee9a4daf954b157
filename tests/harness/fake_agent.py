"""A small scripted agent: an input box, OSC 7501 reports, dialogs, a log, resume and fork.

A prompt's lines are directives, as for the mock model:

    RUN: command   ask for approval, then run it        ASK        ask which database to use
    SAY: text      reply (backslash-n breaks the line)  SLOW: n    work for n seconds
    FAIL: text     end in an error                      HOLD: file work until that file exists
    TRY: command   as RUN, but go on after a denial     RETRY: why show that it retries
    SUBAGENT: file unreported, as in Codex: once that file exists, it writes `late.txt`
    SHELL: file    as in Claude Code: a background shell, which starts a reply once that file exists
    SILENT         end the turn with no reply           DO: command run it without asking
    TELL: text     say this, and go on

Enter after `@word` picks a completion. `/compact` compacts, `/cost` prints a line,
`/clear` starts a new conversation, `/resume ID` opens another, `/menu` shows a menu that no rule
knows, and `/exit` quits. Enter approves an open dialog, as in Codex. With `--quiet` it reports
nothing. With `--script` the first turn follows those directives, so that its prompt can be plain
words. Its log has Claude Code's format, and like Claude Code it writes none before a prompt.
While there is a file `slow-to-resize`, it goes on drawing for the size that it had.
"""

import argparse
import json
import os
import re
import select
import signal
import subprocess
import sys
import termios
import textwrap
import threading
import time
import tty
import uuid
from base64 import b64encode
from datetime import UTC, datetime
from pathlib import Path

KEY = re.compile(r"\x1b\[200~(.*?)\x1b\[201~|(?!\x1b\[200~)(?:\x1b\[[0-9;]*[A-Za-z~]|.)", re.S)
DIRECTIVE = re.compile(
    r"\b((?:RUN|TRY|DO|TELL|SAY|SLOW|HOLD|FAIL|RETRY|SUBAGENT|SHELL):|ASK\b|SILENT\b) *(.*)"
)


def log_path(conversation):
    return Path.home() / ".claude" / "projects" / "fake" / f"{conversation}.jsonl"


class Agent:
    def __init__(self, conversation, quiet, model, script):
        self.conversation, self.quiet, self.model, self.script = conversation, quiet, model, script
        self.history, self.draft, self.dialog = [], "", None
        self.working, self.allowed, self.input = False, set(), ""
        self.retry, self.shell, self.size = "", None, None
        self.wake, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker)
        signal.signal(signal.SIGWINCH, lambda *_: None)

    def report(self, state, kind="", message=""):
        if not self.quiet:
            fields = f"state={state}" + (f":kind={kind}" if kind else "")
            fields += f":msg={b64encode(message.encode()).decode()}" if message else ""
            os.write(1, f"\x1b]7501;{fields}\x1b\\".encode())

    def draw(self):
        if not (self.size and Path("slow-to-resize").exists()):
            self.size = os.get_terminal_size()
        columns, lines = self.size

        def wrapped(texts):
            rows = (row for text in texts for row in text.split("\n"))
            options = {"replace_whitespace": False, "subsequent_indent": "  "}
            return [
                p
                for row in rows
                for p in textwrap.wrap(row, max(4, columns - 1), **options) or [""]
            ]

        box = wrapped(["> " + self.draft.replace("\n", "\n  ")])
        status = [*wrapped([self.retry] if self.retry else []), "working" if self.working else ""]
        below = wrapped(self.dialog) if self.dialog else [*status, "---", *box, "---"]
        rows = (wrapped(self.history[-lines:]) + below)[-lines:]
        column = max(3, len(box[-1]) + 1)
        cursor = "\x1b[?25l" if self.dialog else f"\x1b[{len(rows) - 1};{column}H\x1b[?25h"
        frame = f"\x1b]0;fake {self.conversation}\x07\x1b[H\x1b[2J" + "\r\n".join(rows) + cursor
        os.write(1, f"\x1b[?2026h{frame}\x1b[?2026l".encode())

    def key(self, timeout=None):
        """A key; a paste, as a list of its text; or None."""
        while not (match := KEY.match(self.input)):
            self.draw()
            ready = select.select([0, self.wake], [], [], timeout)[0]
            if not ready:
                return None
            if self.wake in ready:
                os.read(self.wake, 64)
            if 0 in ready:
                self.input += (os.read(0, 65536) or sys.exit()).decode(errors="replace")
        self.input = self.input[match.end() :]
        return match[0] if match[1] is None else [match[1].replace("\r", "\n")]

    def edit(self, key):
        if isinstance(key, list):
            self.draft += key[0]
        elif key in ("\x03", "\x15"):
            self.draft = ""
        elif key == "\x7f":
            self.draft = self.draft[:-1]
        elif key and key.isprintable():
            self.draft += key

    def log(self, role, text):
        content = text if role == "user" else [{"type": "text", "text": text}]
        message = {"role": role, "content": content, "id": str(uuid.uuid4())}
        if role == "assistant":
            message |= {"model": self.model, "usage": {"input_tokens": 1200, "output_tokens": 80}}
        self.record(role, message=message)
        self.show(role, text)

    def log_call(self, tool, command=None, **outcome):
        given = {"command": command} if command else {}
        call = {"type": "tool_use", "id": str(uuid.uuid4()), "name": tool, "input": given}
        self.record("assistant", message={"content": [call]})
        if command:
            subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True)
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": "over"}
        self.record("user", message={"content": [result]}, **outcome)

    def log_end_of(self, task):
        text = f"<task-notification><task-id>{task}</task-id></task-notification>"
        self.record("user", message={"content": text})

    def record(self, kind, **fields):
        record = {"type": kind, "uuid": str(uuid.uuid4()), **fields, "cwd": os.getcwd()}
        record |= {"sessionId": self.conversation, "timestamp": datetime.now(UTC).isoformat()}
        path = log_path(self.conversation)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            print(json.dumps(record), file=file)

    def show(self, role, text):
        self.history.append(("you: " if role == "user" else "fake: ") + text.replace("\n", "\n  "))

    def load(self, conversation):
        self.history = []
        for record in map(json.loads, log_path(conversation).read_text().splitlines()):
            content = record.get("message", {}).get("content", "")
            if text := content if isinstance(content, str) else content[0].get("text"):
                self.show(record["type"], text)

    def choose(self, kind, heading, options):
        """The number of the option, or None for Esc."""
        self.report("blocked", kind)
        self.dialog = [
            *heading,
            *(f"  {n}. {one}" for n, one in enumerate(options, 1)),
            "esc cancels",
        ]
        digits = [str(n) for n in range(1, len(options) + 1)]
        while (key := self.key()) not in (*digits, "\r", "\x1b"):
            pass
        return {"\r": 1, "\x1b": None}.get(key) if key not in digits else int(key)

    def go_on(self):
        self.dialog = None
        self.draw()
        self.report("working")

    def approval(self, command, needed=True):
        if command.split()[0] not in self.allowed:
            options = ["Yes", f"Always allow {command.split()[0]}", "No"]
            choice = self.choose("permission", ["Run this?", f"  $ {command}"], options)
            if choice in (3, None) and not needed:
                self.log_call("Bash", toolDenialKind="user-rejected")
                self.go_on()
                return True
            if choice in (3, None):
                # As Claude Code does, it reports before it takes the dialog away.
                self.report("idle")
                time.sleep(0.2)
                self.dialog = None
                return False
            self.go_on()
            self.allowed |= {command.split()[0]} if choice == 2 else set()
        self.log_call("Bash", command)
        return True

    def question(self):
        options = ["SQLite", "Postgres", "Other"]
        choice = self.choose(
            "question", ["Question:", "  Which database should the project use?"], options
        )
        text = options[choice - 1] if choice in (1, 2) else ""
        while choice == 3 and (key := self.key()) != "\r":
            text += key[0]
            self.dialog[-2] = f"  3. {text}"
        self.go_on()
        return text

    def work(self, done):
        while not done():
            if (key := self.key(0.05)) == "\x1b":
                return False
            self.edit(key)
        return True

    def subagent(self, name, file):
        while not Path(file).exists():
            time.sleep(0.02)
        self.log_call("Bash", "echo by the subagent > late.txt")
        self.log_end_of(name)

    def turn(self, prompt):
        self.log("user", prompt)
        script, self.script = self.script or prompt, None
        self.follow(script)

    def follow(self, script):
        self.working = True
        self.report("working")
        reply, state, going = "Done.", "done", True
        for name, value in DIRECTIVE.findall(script):
            if name in ("RUN:", "TRY:"):
                going = self.approval(value, needed=name == "RUN:")
            elif name == "DO:":
                self.log_call("Bash", value)
            elif name == "TELL:":
                self.log("assistant", value)
            elif name == "RETRY:":
                self.retry = f"again: {value}"
            elif name == "SUBAGENT:":
                task = uuid.uuid4().hex
                self.log_call("Agent", toolUseResult={"agentId": task, "isAsync": True})
                threading.Thread(target=self.subagent, args=(task, value), daemon=True).start()
            elif name == "SHELL:":
                self.shell, state = Path(value), "working"
            elif name == "SILENT":
                reply = ""
            elif name == "ASK":
                reply = going = self.question()
                reply = f"You chose {reply}."
            elif name == "SAY:":
                reply = value.replace("\\n", "\n")
            elif name == "SLOW:":
                end = time.monotonic() + float(value)
                going = self.work(lambda end=end: time.monotonic() > end)
            elif name == "HOLD:":
                going = self.work(Path(value).exists)
            else:
                reply, state = value, "error"
            if not going:
                reply, state = "Interrupted.", "idle"
                break
        if reply:
            self.log("assistant", reply)
        self.working, self.retry = False, ""
        self.draw()
        messages = {"error": reply, "working": "1 shell still running"}
        self.report(state, message=messages.get(state, ""))

    def submit(self, prompt):
        if prompt == "/exit":
            sys.exit()
        elif prompt == "/clear":
            self.conversation, self.history = str(uuid.uuid4()), []
        elif prompt.startswith("/resume "):
            self.conversation = prompt.split()[1]
            self.load(self.conversation)
        elif prompt == "/menu":
            self.dialog = ["Pick a colour", "  red", "  green"]
            self.key()
            self.dialog = None
        elif prompt == "/cost":
            self.history.append("It cost nothing.")
        elif prompt == "/compact":
            self.report("working")
            if log_path(self.conversation).exists():
                self.record("system", subtype="compact_boundary")
            self.report("done")
        elif re.match(r"/\w+( |$)", prompt):
            self.history.append(f"Unknown command: {prompt}")
        elif prompt.strip():
            self.turn(prompt)

    def run(self, prompt):
        self.draw()
        self.report("idle")
        self.submit(prompt)
        while True:
            key = self.key(0.05 if self.shell else None)
            if key is None and self.shell and self.shell.exists():
                self.shell = None
                self.log_end_of("shell")
                self.follow("SLOW: 0.1\nSAY: The shell has ended.")
            elif key == "\r" and re.search(r"@\w*$", self.draft):
                self.draft += "-completed "
            elif key == "\r":
                prompt, self.draft = self.draft, ""
                self.submit(prompt)
            else:
                self.edit(key)


def main():
    parser = argparse.ArgumentParser()
    for name in ("--id", "--resume", "--fork", "--model", "--mode", "--script"):
        parser.add_argument(name)
    parser.add_argument("--quiet", action="store_true")
    parser.add_argument("prompt", nargs="?", default="")
    given = parser.parse_args()
    conversation = given.resume or given.id or str(uuid.uuid4())
    agent = Agent(conversation, given.quiet, given.model or "fake", given.script)
    if earlier := given.resume or given.fork:
        if not log_path(earlier).exists():
            sys.exit(f"No conversation {earlier}")
        agent.load(earlier)
        if given.fork:
            text = log_path(earlier).read_text()
            log_path(agent.conversation).write_text(text.replace(earlier, agent.conversation))
    modes = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    os.write(1, b"\x1b[?1049h\x1b[?2004h")
    try:
        agent.run(given.prompt)
    finally:
        agent.report("clear")
        os.write(1, b"\x1b[?2004l\x1b[?1049l\x1b[?25h")
        termios.tcsetattr(0, termios.TCSANOW, modes)


if __name__ == "__main__":
    main()
