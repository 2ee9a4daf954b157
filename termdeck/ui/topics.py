"""The actions that follow the prefix, in the order in which they are offered."""

from termdeck.config.keymap import Binding, Keymap

_TOPICS = {
    "Every day": "new-session inbox next-waiting compose transcript checkpoints search-transcripts "
    "runs palette find-session sidebar detach",
    "Agents": "queue go-on fork fork-worktree restart explain usage run-plan draft-plan",
    "Panes": "split-right split-down close kill zoom scrollback paste rename focus next-pane "
    "last-pane pane-numbers resize swap-previous swap-next next-layout break-pane move-pane",
    "Tabs": "new-tab tab next-tab previous-tab last-tab rename-tab close-tab",
    "Files and projects": "git unseen-changes undo-turn new-checkpoint files find-file "
    "search-files open-path worktrees finish-worktree switch-project set-up-project",
}
"""The actions after the prefix, by name; a family has one name."""
_OTHER_TOPIC = "The deck itself"


def by_topic(keymap: Keymap) -> dict[str, list[Binding]]:
    families: dict[str, list[Binding]] = {}
    for binding in keymap.modes["deck"].bindings:
        families.setdefault(family(binding), []).append(binding)
    topics = {
        topic: [binding for name in names.split() for binding in families.pop(name, ())]
        for topic, names in _TOPICS.items()
    }
    return topics | {_OTHER_TOPIC: [one for members in families.values() for one in members]}


def in_order(keymap: Keymap) -> list[Binding]:
    return [binding for bindings in by_topic(keymap).values() for binding in bindings]


def family(binding: Binding) -> str:
    """`tab-1` to `tab-10` are the family `tab`: they differ only in their last word."""
    name, _, last = binding.action.rpartition("-")
    varies = last.isdecimal() or last in ("left", "right", "up", "down")
    alike = name and varies and binding.help.endswith(f" {last}") and name not in ("split", "page")
    return name if alike else binding.action
