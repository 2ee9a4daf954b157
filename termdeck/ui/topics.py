"""The actions that follow the prefix, in the order in which they are offered."""

from termdeck.config.keymap import Binding, Keymap
from termdeck.config.own_commands import action_of

_TOPICS = {
    "Every day": "new-session inbox overview next-waiting compose transcript checkpoints "
    "search-transcripts runs palette find-session sidebar detach",
    "Panes": "split-right split-down split-left split-up close kill zoom focus scrollback "
    "page-back label-paths paste clear-scrollback scratch popups run-command rename next-pane "
    "previous-pane last-pane pane-numbers resize swap-previous swap-next rotate-panes next-layout "
    "even-columns even-rows even-grid break-pane move-pane synchronize open-port",
    "Git and files": "git unseen-changes review-changes review-comments undo-turn new-checkpoint "
    "worktrees finish-worktree files find-file search-files open-path",
    "Tabs": "new-tab tab next-tab previous-tab last-tab rename-tab move-tab close-tab "
    "layouts save-layout",
    "Agents": "queue resume-queue go-on cancel-go-on handoff fork fork-worktree "
    "restart explain usage run-plan "
    "draft-plan prune-runs",
    "Projects": "switch-project next-project previous-project set-up-project",
}
"""The actions after the prefix, by name; a family has one name."""
_OWN_TOPIC = "Your commands"
_OTHER_TOPIC = "The deck"


def by_topic(keymap: Keymap) -> dict[str, list[Binding]]:
    families: dict[str, list[Binding]] = {}
    for binding in keymap.modes["deck"].bindings:
        families.setdefault(family(binding), []).append(binding)
    topics = {
        topic: [binding for name in names.split() for binding in families.pop(name, ())]
        for topic, names in _TOPICS.items()
    }
    for binding in (one for members in families.values() for one in members):
        is_own = binding.action.startswith(action_of(""))
        topics.setdefault(_OWN_TOPIC if is_own else _OTHER_TOPIC, []).append(binding)
    return topics


def in_order(keymap: Keymap) -> list[Binding]:
    return [binding for bindings in by_topic(keymap).values() for binding in bindings]


def family(binding: Binding) -> str:
    """`tab-1` to `tab-10` are the family `tab`: they differ only in their last word."""
    name, _, last = binding.action.rpartition("-")
    varies = last.isdecimal() or last in ("left", "right", "up", "down")
    alike = name and varies and binding.help.endswith(f" {last}") and name not in ("split", "page")
    return name if alike else binding.action
