"""Start a pane's shell as a login shell, since many people set their PATH only in its profile."""

import os
from collections.abc import Mapping

from termdeck.agents.launch import Invocation

_TAKE_THE_FLAG = frozenset("ash bash csh dash fish ksh mksh nu pwsh tcsh xonsh zsh".split())
"""Elvish has no `-l`, and POSIX promises none for a plain `sh`."""
# Debian's /etc/profile replaces PATH. Before bash's first prompt, this puts back what that
# dropped, and in front, or the system's programs would win over an activated virtualenv's.
_MEND_PATH = (
    'while [ -n "${TERMDECK_PATH-}" ]; do'
    ' [[ :$PATH: = *:"${TERMDECK_PATH%%:*}":* ]] || PATH=${TERMDECK_PATH%%:*}:$PATH;'
    " TERMDECK_PATH=${TERMDECK_PATH#*:}; done"
)


def as_login_shell(shell: Invocation, env: Mapping[str, str]) -> Invocation:
    name, added = os.path.basename(shell.command[0]), dict(shell.env)
    if name not in _TAKE_THE_FLAG:
        return shell
    if name == "bash":
        folders = filter(None, reversed(env.get("PATH", "").split(":")))
        added["TERMDECK_PATH"] = "".join(f"{folder}:" for folder in folders)
        if _MEND_PATH not in (own := env.get("PROMPT_COMMAND", "")):
            added["PROMPT_COMMAND"] = f"{own}\n{_MEND_PATH}".lstrip()
    return Invocation([*shell.command, "-l"], added, None)
