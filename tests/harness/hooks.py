"""Run termdeck's hook as Claude Code does."""

import json
import os
import subprocess
import sys

from tests.harness.waiting import PATIENCE


class Hook:
    def __init__(self, session, tool, arguments, subagent=True):
        payload = {"tool_name": tool, "tool_input": arguments}
        if subagent:
            payload |= {"agent_id": "a1", "agent_type": "Explore"}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "termdeck.cli.hook"],
            env=os.environ | {"TERMDECK_SESSION": session},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        with self.process.stdin as stdin:
            stdin.write(json.dumps(payload).encode())

    def decision(self):
        """What it printed; None if it was let go."""
        with self.process:
            self.process.wait(PATIENCE)
            printed = self.process.stdout.read()
        return json.loads(printed)["hookSpecificOutput"]["decision"] if printed else None
