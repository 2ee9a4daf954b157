"""A program that plays both the author and the critic, from lists of answers."""

import json
import shlex
import sys

GOOD = "# Greeting\n\n## Work\n\n1. Write the greeting `accept-file: hello.txt`\n"
BETTER = GOOD + "2. Write the farewell `accept-file: bye.txt`\n"

_SOURCE = """
import json, os, pathlib, time
here = pathlib.Path(__file__).parent
prompt = pathlib.Path(os.environ["TERMDECK_PROMPT_FILE"]).read_text()
role = "critic" if "Judge whether" in prompt else "author"
turn = len(list(here.glob(role + "-*.prompt")))
(here / f"{role}-{turn}.prompt").write_text(prompt)
answer = json.loads((here / "answers.json").read_text())[role][turn]
while answer is None:
    time.sleep(1)
pathlib.Path(os.environ["TERMDECK_OUTPUT_FILE"]).write_text(f"<<<BEGIN>>>\\n{answer}\\n<<<END>>>\\n")
"""


def scripted(folder, author, critic):
    """Its command. An answer of None never comes. Prompts are kept as `ROLE-N.prompt`."""
    folder.mkdir()
    (folder / "answers.json").write_text(json.dumps({"author": author, "critic": critic}))
    (folder / "agent.py").write_text(_SOURCE)
    return shlex.join([sys.executable, "-IS", str(folder / "agent.py")])
