"""The logs of the further agents, spoiled at random, go through their readers to the screen.

Each recording holds a command, an edit, a failed command and an API error. Those of Copilot CLI and
Gemini CLI also hold a subagent. The agents' own instructions to the model are left out.
"""

import os
import random
from pathlib import Path

import pytest

from termdeck.agents.aider.history import histories_folder
from termdeck.agents.logs.formats import log_format
from termdeck.transcripts.sources import AgentLog
from tests.agents.aider.test_logs import EDIT, note, prompt, reply, says, start
from tests.agents.logs.homes import DATA
from tests.harness.fuzzing import seeded_cases
from tests.harness.spoiling import with_typos
from tests.transcripts.test_damaged_logs import indexed, spoiled

FORMATS = ("copilot", "gemini", "pi", "qwen", "aider")
AIDER_DAY = [
    *(start(), note(1e9), prompt("change it"), reply(EDIT), says("Applied edit to lib.py")),
    *(note(1e9 + 9), prompt("/run false"), says("Add command output to the chat? (Y)es [Yes]: n")),
    *(prompt("test it"), reply("```bash\nmake\n```"), says("make", "Running make")),
    *(prompt("again"), says("litellm.BadRequestError: no"), note(1e9 + 20)),
]
AIDER_PIECES = [
    *("> ", "#### ", "  ", "\n\n", "```", "<<<<<<< SEARCH", "=======", "\0", "\x1b[2J", "漢"),
    *("> Tokens: 1e999k sent, 9.9.9M received. Cost: $nan message  ", "9" * 5000, "1,,2"),
    *('\n# termdeck {"time": 1e999, "folder": 1}\n', "\n# aider chat started at 0000-13-01\n\n"),
]


def day(home, format, chance=None):
    """The content of each file. With `chance`, it is spoiled, except for what names the log."""
    if format == "aider":
        text = "".join(AIDER_DAY)
        for _ in range(3 if chance else 0):
            text = with_typos(text, AIDER_PIECES, chance)
        return {histories_folder() / "day.md": (start() + prompt("first") + text).encode()}
    files, recording = {}, DATA / "days" / format
    for file in sorted(filter(Path.is_file, recording.rglob("*"))):
        first, *rest = file.read_text().splitlines()
        rest = [spoiled(one, chance) if chance and chance.random() < 0.3 else one for one in rest]
        place = home.folder / f".{format}" / file.relative_to(recording)
        files[place] = "".join(f"{line}\n" for line in (first, *rest)).encode()
    return files


def write(files, share=1.0):
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data[: round(len(data) * share)])
        os.utime(path, (1e9 + share, 1e9 + share))


def gist(entries):
    """Without a call's path, which stays relative if the note of aider's folder comes too late."""
    return {(one.key, one.kind, one.text, one.tool and one.tool.status) for one in entries}


def conversation_of(home, format):
    return next((log.conversation for log in log_format(format).logs(home.env)), None)


@pytest.mark.parametrize("format", FORMATS)
def test_a_whole_day_has_its_prompts_calls_and_error(home, transcripts, format):
    write(day(home, format))
    entries = indexed(transcripts, format, conversation_of(home, format))
    assert {"user", "assistant", "tool", "error"} <= {entry.kind for entry in entries}


@pytest.mark.parametrize("format", FORMATS)
@seeded_cases(1)
def test_reading_a_spoiled_day_bit_by_bit_loses_nothing(home, transcripts, format, seed):
    chance, logs, summary = random.Random(seed), log_format(format), None
    files, in_parts, cursor = day(home, format, chance), {}, ""
    for share in [*sorted(chance.random() for _ in range(5)), 1.0]:
        write(files, share)
        if id := conversation_of(home, format):
            transcripts.refresh([AgentLog(format, id)])
            summary = logs.summary(id, home.env, summary)
            logs.waiting_requests(id, home.env, summary)
            for batch in logs.read(logs.locate(id, home.env), cursor):
                in_parts, cursor = in_parts | {one.key: one for one in batch.entries}, batch.cursor
    stored = indexed(transcripts, format, id)
    assert sorted(one.position for one in stored) == list(transcripts.resolve(id).positions)
    at_once, _ = home.read(format, id)
    assert gist(at_once) <= gist(in_parts.values())
    assert summary.usage == logs.summary(id, home.env).usage
