"""What the shell is offered. It is imported only while completing, and starts no server."""

import os
import shlex

from click.shell_completion import CompletionItem

from termdeck.core.paths import Paths
from termdeck.store.session_names import session_names


def sessions(begun: str, closed_too: bool) -> list[CompletionItem]:
    in_bash = os.environ.get("_TERMDECK_COMPLETE", "").startswith("bash")
    # bash inserts a word as it is, where the others quote it.
    return [
        CompletionItem(shlex.quote(name) if in_bash else name, help=agent)
        for name, agent in session_names(Paths().database, closed_too).items()
        if name.startswith(begun)
    ]
