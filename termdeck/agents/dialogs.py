"""Find the dialog on a screen, and read it."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass, replace

from termdeck.agents.dialog_rules import DialogRule, Reply
from termdeck.agents.profile import Profile
from termdeck.agents.request import Request
from termdeck.agents.view import View, squashed, without_margin
from termdeck.core.signal import SignalKind

_LEAST_SHOWN = 200
_CUT_MARK = 30
"""The length of a note such as `… 10 more lines`."""
_NUMBERED = r"(?m)^[ │┃]*(?P<mark>[❯›>●] )? *(?P<key>\d)\. (?P<label>.+?)(?: {2,}.*)?$"
_OWN_KEY = r" \((?:\w+\+\w+|\w)\)$"
"""The agent's shortcut for an option, which does nothing in the inbox."""
_YES_NO = r"(?i)[\[(]y(es)?/no?(?:/\[?\w+\]?)*[\])](?: ?\[\w+\])?[ ?:>]*(?P<typed>[a-z]{0,3})$"


@dataclass(frozen=True)
class Option:
    label: str
    key: str
    selected: bool


@dataclass(frozen=True)
class Dialog:
    rule: DialogRule
    request: Request
    options: tuple[Option, ...] = ()
    cramped: bool = False
    """A larger screen may show more of it."""
    shown: str = ""
    line: int | None = None
    """Where a prompt stands in scrolling output, which tells it from the same one asked again."""

    @property
    def fingerprint(self) -> str:
        """The same for one request at every size that shows it whole."""
        request = self.request
        text = request.text if request.command and request.complete else squashed(request.text)
        return hashlib.sha256(f"{request.kind}:{text}".encode(errors="replace")).hexdigest()[:24]

    def place_of(self, label: re.Pattern[str] | None) -> int | None:
        places = (
            n for n, option in enumerate(self.options) if label and label.search(option.label)
        )
        return next(places, None)


def find_dialog(profile: Profile, view: View, boxed: bool) -> Dialog | None:
    """While the input box is on screen, what looks like a dialog is mostly a quotation."""
    for rule in profile.dialogs:
        if (boxed and not rule.over_box) or (rule.title and not rule.title.search(view.title)):
            continue
        if match := rule.pattern.search(view.text):
            return _read(profile, rule, match, view)
    return None


def find_yes_no(view: View) -> Dialog | None:
    """A line such as `Continue? [y/N]`, with the cursor waiting at its end."""
    if view.alternate:
        return None
    x, last = view.cursor
    first = last
    while first and view.rows[first - 1].wrapped:
        first -= 1
    above = "".join(row.text for row in view.rows[first:last])
    line = (above + view.rows[last].text).rstrip()
    match = re.search(_YES_NO, line[-80:])
    if match is None or "".join(view.rows[last].cells[x + 1 :]).strip():
        return None
    yes, no = ("yes", "no") if match[1] else ("y", "n")
    erase = ("backspace",) * len(match["typed"])
    rule = DialogRule(
        "yes or no",
        match.re,
        approve=Reply(keys=(*erase, *yes, "enter")),
        deny=Reply(keys=(*erase, *no, "enter")),
    )
    text = line.removesuffix(match["typed"]).strip()
    before = "\n".join(row.text.rstrip() for row in view.rows[max(0, first - 8) : first])
    # What it would do is not on the line, so it is never known whole.
    request = Request(SignalKind.APPROVAL, text, source="screen", detail=before.strip("\n"))
    return Dialog(rule, request, shown=text, line=view.top_line() + first)


def is_shown_as(exact: Request, shown: Request) -> bool:
    """Whether a dialog, which may be cut or wrapped, is about this exact request."""
    if exact.kind is not shown.kind or bool(exact.command) != bool(shown.command):
        return False
    if shown.paths:
        names = sorted(map(os.path.basename, exact.paths))
        return names == sorted(map(os.path.basename, shown.paths))
    whole, part = squashed(exact.text), squashed(shown.text)
    if exact.command or exact.kind is SignalKind.QUESTION:
        start = part[:-_CUT_MARK]
        cut = len(start) >= _LEAST_SHOWN and len(whole) > len(part) and whole.startswith(start)
        return whole == part or (cut and not shown.complete)
    return whole in part or exact.tool.rpartition("__")[2].lower() in part.lower()


def _read(profile: Profile, rule: DialogRule, match: re.Match[str], view: View) -> Dialog:
    groups = {name: without_margin(text, rule.margin) for name, text in match.groupdict("").items()}
    command, path = groups.get("command", ""), groups.get("path", "")
    text = command or path or groups.get("text", "")
    options = _options(rule, match, view)
    question = rule.kind == "question"
    measured = ["command", "path", "text", *["options"] * question]
    cramped = (
        not text
        or len(view.rows) < rule.least_lines
        or bool(profile.cut and profile.cut.search(match[0]))
        or any(view.could_wrap(*match.span(name)) for name in measured if groups.get(name))
        or (0 < profile.reading_columns < view.columns and bool(profile.box and profile.box.edge))
    )
    quoted = rule.heading is not None and len(rule.heading.findall(match[0])) > 1
    overlong = 0 < rule.most_lines <= text.count("\n") + 1
    changes = list(rule.change.finditer(view.text)) if rule.change else []
    detail = [groups.get("detail", ""), *(change["text"].rstrip() for change in changes[-1:])]
    request = Request(
        SignalKind(rule.kind),
        text or rule.name,
        source="screen",
        complete=rule.exact and not (cramped or quoted or overlong),
        tool=groups.get("tool") or rule.tool,
        command=command,
        paths=tuple(filter(None, path.split("\n"))),
        detail="\n".join(filter(None, detail)),
    )
    dialog = Dialog(rule, request, options, cramped, match[0])
    if question:
        offered = options[:-1] if rule.other and not rule.open else options
        request = replace(request, choices=tuple(option.label for option in offered))
    elif rule.always:
        place = dialog.place_of(rule.always.option)
        if place is not None or rule.always.keys:
            label = "" if place is None else re.sub(_OWN_KEY, "", options[place].label)
            request = replace(request, always=rule.always.covers or label)
    return replace(dialog, request=request)


def _options(rule: DialogRule, match: re.Match[str], view: View) -> tuple[Option, ...]:
    if not match.groupdict().get("options"):
        return ()
    start, end = match.span("options")
    found = list((rule.option or re.compile(_NUMBERED)).finditer(view.text, start, end))
    styles = [view.style_at(one.start("label")) for one in found]
    counts = Counter(styles)
    options = []
    for one, style, following in zip(found, styles, [*found[1:], None], strict=False):
        fields = one.groupdict("")
        label = fields["label"]
        if rule.kind == "approval" and fields.get("key"):
            rest = view.text[one.end() : following.start() if following else end]
            label = " ".join([label, *rest.split()])
        # With no mark, the highlighted option is the one that looks unlike all the others.
        odd = len(found) > 2 and len(counts) == 2 and counts[style] == 1
        selected = bool(fields["mark"]) if "mark" in fields else odd
        options.append(Option(label, fields.get("key", ""), selected))
    return tuple(options)
