"""Give Qwen Code its subagents back, where a hook can hold them to `ask` or `edits`."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from termdeck.agents.launch import Invocation
from termdeck.agents.logs.fields import text_in
from termdeck.agents.qwen.settings import ignores_settings, settings_files, write_defaults
from termdeck.core.daemon import python_module
from termdeck.core.paths import Paths, private_folder

_WITHOUT_SUBAGENTS = "--exclude-tools=agent,workflow"
"""This must match the argument in `profile.toml`."""
_NO_HOOKS = re.compile(r'"disableAllHooks"\s*:\s*true|"(sandbox|executionSandbox)"\s*:(?!\s*false)')


def eased(planned: Invocation, mode: str, cwd: str, env: Mapping[str, str]) -> Invocation:
    """It is left as it is if the hook might not run, or would displace the user's own defaults."""
    if _WITHOUT_SUBAGENTS not in planned.command:
        return planned
    folder = private_folder(Paths().run / "qwen")
    defaults, *others = settings_files(env, cwd)
    # A pane passes termdeck's own on to what is started from it.
    has_own = defaults.exists() and defaults.parent != folder
    is_sandboxed = env.get("QWEN_SANDBOX") or any(
        re.match("-s$|--sandbox", word) for word in planned.command
    )
    if has_own or is_sandboxed or ignores_settings(planned.command, env):
        return planned
    if any(_NO_HOOKS.search(text_in(file)) for file in others):
        return planned
    command = list(planned.command)
    command.remove(_WITHOUT_SUBAGENTS)
    script = shlex.join(python_module(f"{__package__}.subagent_hook", mode, str(folder)))
    # Only this status stops the call. After any other failure, it would go on.
    hook = {"type": "command", "command": f"{script} || exit 2"}
    settings = {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}}
    variables = write_defaults(folder / f"{mode}.json", settings)
    return replace(planned, command=command, env={**planned.env, **variables})
