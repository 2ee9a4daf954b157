"""The key reference: the keys after the prefix, those that all views share, and each view's own."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from termdeck.cli.manual.content import Chapter, Topic, code, link, listed
from termdeck.config.keymap import DEFAULT_PREFIXES, Binding, Mode, build_keymap, default_modes
from termdeck.core.keys import MODIFIERS, split_key
from termdeck.ui.topics import by_topic

_AFTER_PREFIX = "After the prefix"
_SHARED = "Keys that all views share"
_CHAPTERS = {
    _SHARED: "view list preview page dialog confirm edit menu",
    "Panes and the sidebar": "empty ended offline popup sidebar sessions machines",
    "Copy mode and labels": "scrollback labels",
    "The inbox and the overview": "signals inbox overview comparison comparison-end",
    "Prompts": "composer queue handoff",
    "Transcripts": "transcripts transcript-search reader",
    "Checkpoints": "checkpoints checkpoint-list checkpoint-diff revert",
    "Diffs, review and landing": "diff hunks comments finish landing landing-failure conflict",
    "Files": "file tree viewer file-search",
    "Git": "git git-changes staging git-log git-branches git-stashes git-worktrees git-remotes",
    "Plans": "runs run worker guarded draft draft-edit",
}
"""The modes of each chapter. The last chapter takes those that are not named."""
_LAST = "Settings and help"
_EMACS = "scrollback-emacs"
_WORDS = {"pageup": "PageUp", "pagedown": "PageDown"}


def written(key: str) -> str:
    """A key as a person writes it, which is also a spelling that the config file takes."""
    modifiers, name = split_key(key)
    if len(name) > 1 or "ctrl" in modifiers:
        name = _WORDS.get(name, name.capitalize())
    return "+".join([*(one.capitalize() for one in MODIFIERS if one in modifiers), name])


def opening() -> Chapter:
    prefixes = listed(map(written, DEFAULT_PREFIXES), "or")
    use = (
        "What you type goes to the program in the focused pane. To talk to termdeck instead, press "
        f"the prefix, {prefixes}, and then one key. For example, the prefix and then `a` opens the "
        "inbox. Inside a view such as the inbox, keys need no prefix, and `?` lists them.\n\n"
        "A capital letter means that you hold Shift, except after Ctrl. "
        "To change a key, give its action other keys in your config file:"
    )
    example = """\
[keys]
prefix = "ctrl+a"

[keys.deck]
zoom = ["z", "f11"]
detach = []              # no key

[keys.direct]            # any action of [keys.deck], with no prefix
focus-left = "alt+left\""""
    return Chapter("", [Topic(text=use, example=example, language="toml")])


def index() -> Chapter:
    lines = (f"- {link(one.title, one.title)}" for one in chapters())
    return Chapter("", [Topic(text="\n".join(lines))])


def after_prefix() -> Chapter:
    about = "An action with no key is in the palette, which opens with the prefix and then `:`."
    topics = [
        Topic(title, columns=("Key", "Does", "Action in `[keys.deck]`"), rows=_rows(bindings))
        for title, bindings in by_topic(build_keymap({})).items()
    ]
    return Chapter(_AFTER_PREFIX, [Topic(text=about), *topics])


def chapters() -> Iterator[Chapter]:
    modes = default_modes()
    del modes["deck"]
    emacs = modes.pop(_EMACS)
    yield after_prefix()
    for title, names in _CHAPTERS.items():
        topics = [_topic(modes.pop(name), emacs) for name in names.split()]
        if title == _SHARED:
            about = "The later tables do not repeat these. A view's own use of a key comes first."
            topics.insert(0, Topic(text=about))
        yield Chapter(title, topics)
    yield Chapter(_LAST, [_topic(mode, emacs) for mode in modes.values()])


def _topic(mode: Mode, emacs: Mode) -> Topic:
    columns = ("Key", "Does", f"Action in `[keys.{mode.name}]`")
    if not emacs.name.startswith(f"{mode.name}-"):
        return Topic(mode.title, columns=columns, rows=_rows(mode.bindings))
    others = {one.action: one for one in emacs.bindings}
    rows = [
        (_keys(one), one.help, _keys(others[one.action]), code(one.action)) for one in mode.bindings
    ]
    about = (
        'The keys are vi\'s, unless you set `copy_keys = "emacs"` under `[terminal]`. '
        f"You change the emacs keys under `[keys.{emacs.name}]`."
    )
    return Topic(mode.title, about, ("Key", "Does", "With emacs keys", columns[-1]), rows)


def _rows(bindings: Sequence[Binding]) -> list[tuple[str, str, str]]:
    """Numbered actions, such as `tab-1` to `tab-10`, share a row."""
    rows = []
    for _, group in groupby(bindings, lambda one: re.sub(r"\d+", "1", one.help)):
        first, *others = group
        if others and first.action.endswith("-1"):
            last = others[-1]
            rows.append(
                (
                    f"{_keys(first)} to {_keys(last)}",
                    first.help.replace("1", f"1 to {len(others) + 1}"),
                    f"{code(first.action)} to {code(last.action)}",
                )
            )
        else:
            rows += [(_keys(one), one.help, code(one.action)) for one in (first, *others)]
    return rows


def _keys(binding: Binding) -> str:
    return " ".join(code(written(key)) for key in binding.keys) or "(none)"
