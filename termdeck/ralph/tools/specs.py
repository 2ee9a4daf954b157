"""The tools as the model is told of them, and the checking of its calls."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal

from termdeck.agents.logs.fields import Json
from termdeck.core.dataclass import dataclass
from termdeck.ralph.messages import ModelCall

Arguments = Mapping[str, str]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    effect: Literal["reads", "changes", "runs", "asks", "ends"]
    description: str
    parameters: Mapping[str, str]
    """Each parameter's description. All are text, and the first is what the call acts on."""
    optional: tuple[str, ...] = ()

    @property
    def schema(self) -> Json:
        return {
            "type": "object",
            "properties": {
                name: {"type": "string", "description": description}
                for name, description in self.parameters.items()
            },
            "required": [name for name in self.parameters if name not in self.optional],
        }


_PATH = "Relative to the workspace."
_FOLDER = "A folder, relative to the workspace. The default is its top."

SPECS = (
    ToolSpec(
        "read_file",
        "reads",
        "Read a text file. A long one comes in parts.",
        {"path": _PATH, "from_line": "The line to begin at, counted from 1."},
        ("from_line",),
    ),
    ToolSpec("list_dir", "reads", "List a folder.", {"path": _FOLDER}, ("path",)),
    ToolSpec(
        "write_file",
        "changes",
        "Create a file, with its folders, or replace one whole. Prefer edit_file for a change.",
        {"path": _PATH, "content": "All of the file."},
    ),
    ToolSpec(
        "edit_file",
        "changes",
        "Replace a piece of text that occurs exactly once in a file.",
        {"path": _PATH, "old": "The text as it stands, exactly.", "new": "What replaces it."},
    ),
    ToolSpec("delete_file", "changes", "Delete one file.", {"path": _PATH}),
    ToolSpec(
        "run_command",
        "runs",
        "Run a shell command, with no input and a time limit. The user may be asked first.",
        {"cmd": "The command.", "cwd": _FOLDER},
        ("cwd",),
    ),
    ToolSpec(
        "run_test", "runs", "Run the tests.", {"cmd": "One plain command, with no pipe or chain."}
    ),
    ToolSpec("run_build", "runs", "Build.", {"cmd": "One plain command, with no pipe or chain."}),
    ToolSpec(
        "search_codebase",
        "reads",
        "Find the lines that match, in the files that are not ignored.",
        {
            "pattern": "A regular expression. In lower case, it matches either case.",
            "path": "A file or folder to keep to.",
        },
        ("path",),
    ),
    ToolSpec(
        "search_web", "reads", "Search the web.", {"query": "Up to 50 words. Never a secret."}
    ),
    ToolSpec(
        "ask_user",
        "asks",
        "Ask the user what only they can know or decide.",
        {"question": "One clear question."},
    ),
    ToolSpec(
        "declare_done",
        "ends",
        "End the work, once you have seen results that show it is done.",
        {"summary": "Your final answer: what you did or found, and how you checked it."},
    ),
    ToolSpec("declare_failed", "ends", "Give up.", {"reason": "What stands in the way."}),
)


class MalformedCall(Exception):
    """Says what is wrong with a call, for the model to put right."""


@dataclass(frozen=True)
class CheckedCall:
    id: str
    spec: ToolSpec
    arguments: Arguments

    @property
    def subject(self) -> str:
        return self.arguments.get(next(iter(self.spec.parameters)), ".")


def check_call(call: ModelCall, offered: Sequence[ToolSpec]) -> CheckedCall:
    spec = next((spec for spec in offered if spec.name == call.name), None)
    if spec is None:
        names = ", ".join(spec.name for spec in offered)
        raise MalformedCall(f"there is no tool `{call.name}`; there are {names}")
    try:
        given = json.loads(call.arguments or "{}", strict=False)
    except (ValueError, RecursionError) as error:
        raise MalformedCall(f"the arguments of {spec.name} are not JSON ({error})") from None
    if not isinstance(given, dict):
        raise MalformedCall(f"the arguments of {spec.name} must be a JSON object")
    arguments = {}
    for name in spec.parameters:
        value = given.get(name)
        if isinstance(value, str) or (name == "from_line" and isinstance(value, int)):
            arguments[name] = str(value).encode(errors="replace").decode()
        elif value is not None or name not in spec.optional:
            raise MalformedCall(f"{spec.name} needs `{name}`, as a string")
    return CheckedCall(call.id, spec, arguments)
