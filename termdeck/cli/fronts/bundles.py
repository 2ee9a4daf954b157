from termdeck.cli.call import Call
from termdeck.core.text import visible


def bundle_import(call: Call) -> None:
    result = call.result()
    lines = []
    for one in result["sessions"]:
        lines.append(f"{one['id']}  {one['name']}  {one['agent']}  {one['cwd']}")
        # In full: this is what `resume` will run, and someone else may have written it.
        lines += [f"  {key}: {one[key]}" for key in ("command", "permission", "image") if one[key]]
        if not one["conversation"]:
            lines.append(f"  it starts afresh; what was said is in {one['transcript']}")
    for one in result["worktrees"]:
        lines.append(f"worktree, not recreated: {one['branch']} {one['path']}")
    lines.append("Nothing has been started; `termdeck resume ID` does that.")
    print("\n".join(visible(line).replace("\n", "\\n") for line in lines))
