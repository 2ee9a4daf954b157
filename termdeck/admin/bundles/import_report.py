"""What an import has brought, for a person to read before resuming any of it."""

from collections.abc import Mapping
from typing import Any

from termdeck.core.text import visible


def import_report(result: Mapping[str, Any]) -> str:
    lines = []
    for one in result["sessions"]:
        lines.append(f"{one['id']}  {one['name']}  {one['agent']}  {one['cwd']}")
        # In full: this is what `resume` will run, and someone else may have written it.
        lines += [f"  {key}: {one[key]}" for key in ("command", "permission", "image") if one[key]]
        if not one["conversation"]:
            lines.append(f"  it starts afresh; its transcript is {one['transcript']}")
    for one in result["worktrees"]:
        lines.append(f"worktree, not recreated: {one['branch']} {one['path']}")
    lines.append("Nothing has been started; `termdeck resume ID` does that.")
    return "\n".join(visible(line).replace("\n", "\\n") for line in lines)
