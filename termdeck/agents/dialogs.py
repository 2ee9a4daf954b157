"""Find the dialog on a screen, and read it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from termdeck.agents.dialog_rules import DialogReply, DialogRule
from termdeck.agents.profile import Profile
from termdeck.agents.request import LEAVE_EMPTY, Request
from termdeck.agents.view import ScreenView, squashed, without_margin
from termdeck.core.dataclass import dataclass
from termdeck.core.signal import USUALLY_TAKES, SignalKind, Takes

_NUMBERED = r"(?m)^[ │┃]*(?P<mark>[❯›>●] )? *(?P<key>\d)\. (?P<label>.+?)(?: {2,}.*)?$"
_TEXT_AND_OPTIONS = re.compile(
    r"""(?mx)
    (?P<text>(?:.*\n)* (?=[\ │┃]*(?:[❯›>●]\ )?\ *1\.\ ) | (?:.*\n)*)
    (?P<options>(?:[\ │┃]*(?:[❯›>●]\ )?\ *\d\.\ .*\n (?:[\ │┃]{5,}\S.*\n)*)*)"""
)
"""How a rule with no pattern reads its rows: the last numbered list, and the text above it."""
_TICK = r"\[(?P<tick>.)\] (?P<label>.*)"
_OWN_KEY = r" \((?:\w+\+\w+|\w)\)$"
"""The agent's shortcut for an option, which does nothing in the inbox."""
_YES_NO = r"(?i)[\[(]y(es)?/no?(?:/\[?\w+\]?)*[\])](?: ?\[\w+\])?[ ?:>]*(?P<typed>[a-z]{0,3})$"


@dataclass(frozen=True)
class Option:
    label: str
    key: str
    selected: bool
    ticked: bool | None = None
    """None unless the dialog lets several options be ticked."""


@dataclass(frozen=True)
class Dialog:
    rule: DialogRule
    request: Request
    options: tuple[Option, ...] = ()
    cramped: bool = False
    """A larger screen may show more of it."""
    shown: str = ""
    line: int | None = None
    """The line number of a prompt in scrolling output. It differs when that is asked again."""
    place: int = 1
    """The 2 of `2 of 3`. It tells equal dialogs in a row apart."""
    count: int = 0
    """How many wait in all, where that is shown."""
    withheld: bool = False
    """Its text is only a note which says that the real one is too long."""
    guessed: bool = False
    """No rule of its profile knows it."""
    variant: str = ""
    """What tells it from the next with the same text, such as the lines of an edit."""
    stale: bool = False
    """It may be cramped only because the agent has yet to draw it for the screen's new size."""

    @property
    def fingerprint(self) -> str:
        """The same for one request at every size that shows it whole."""
        request = self.request
        text = request.text if request.command and request.complete else squashed(request.text)
        if request.subagent or self.place > 1:
            text += f":{request.subagent}:{self.place}"
        text += squashed(self.variant).replace("─", "")
        return hashlib.sha256(f"{request.kind}:{text}".encode(errors="replace")).hexdigest()[:24]

    def is_known_by(self, fingerprint: str) -> bool:
        """It may have been read before it was drawn whole."""
        in_part = replace(self, request=replace(self.request, complete=False))
        return fingerprint in (self.fingerprint, in_part.fingerprint)

    def place_of(self, label: re.Pattern[str] | None) -> int | None:
        places = (
            n for n, option in enumerate(self.options) if label and label.search(option.label)
        )
        return next(places, None)

    def can(self, reply: DialogReply | None) -> bool:
        return bool(reply and (reply.keys or self.place_of(reply.option) is not None))

    @property
    def other(self) -> int | None:
        """The option that takes free text. In a question it comes last, whatever it holds now."""
        if self.rule.kind == "approval":
            return self.place_of(self.rule.other)
        submit = self.place_of(self.rule.submit.option) if self.rule.submit else None
        last = (len(self.options) if submit is None else submit) - 1
        return last if self.rule.other and last >= 0 else None


def find_dialog(profile: Profile, view: ScreenView, boxed: bool) -> Dialog | None:
    """`boxed` means that the input box shows. Most dialogs are then only quoted in a reply."""
    if profile.frame:
        view = replace(view, text=profile.frame.sub("", view.text))
    for rule in profile.dialogs:
        if boxed and not rule.over_box:
            continue
        if rule.at_cursor:
            if dialog := _read_at_cursor(profile, rule, view.up_to_cursor()):
                return dialog
            continue
        if not rule.find(view):
            continue
        start = view.start_of_last(rule.last_lines) if rule.last_lines else 0
        if match := (rule.pattern or _TEXT_AND_OPTIONS).search(view.text, start):
            return read_dialog(profile, rule, match, view)
    return None


def _read_at_cursor(profile: Profile, rule: DialogRule, view: ScreenView) -> Dialog | None:
    """Scrolling output is never drawn again, so its start may be gone and its line breaks false."""
    if not (rule.pattern and rule.find(view) and (match := rule.pattern.search(view.text))):
        return None
    dialog = read_dialog(profile, rule, match, view)
    request = replace(dialog.request, complete=False)
    return replace(dialog, request=request, line=view.top_line() + view.cursor[1])


def find_yes_no(view: ScreenView) -> Dialog | None:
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
        name="yes or no",
        pattern=match.re,
        approve=DialogReply(keys=(*erase, *yes, "enter")),
        deny=DialogReply(keys=(*erase, *no, "enter")),
    )
    text = line.removesuffix(match["typed"]).strip()
    before = "\n".join(row.text.rstrip() for row in view.rows[max(0, first - 8) : first])
    # The line does not say what a yes would do, so the request is not complete.
    request = Request(SignalKind.APPROVAL, text, source="screen", detail=before.strip("\n"))
    request.takes = USUALLY_TAKES[SignalKind.APPROVAL]
    return Dialog(rule, request, shown=text, line=view.top_line() + first)


def read_dialog(
    profile: Profile, rule: DialogRule, match: re.Match[str], view: ScreenView
) -> Dialog:
    groups = {name: without_margin(text, rule.margin) for name, text in match.groupdict("").items()}
    command, path = groups.get("command", ""), groups.get("path", "")
    tool = groups.get("tool") or rule.tool
    if server := groups.get("server"):
        tool = f"mcp__{server}__{tool}"
    asked = "\n".join(filter(None, [groups.get("text"), groups.get("field")]))
    text = command or path or (tool if server else asked)
    withheld = bool(rule.withheld and rule.withheld.search(" ".join(text.split())))
    options = _options(rule, match, view)
    question = rule.kind == "question"
    measured = ["command", "path", "text", "options"] if question else ["command", "path", "text"]
    spans = [match.span(name) for name in measured if groups.get(name)]
    columns = view.drawn_columns(*match.span())
    cropped = any(view.is_cropped(*one) for one in spans)
    cramped = (
        not (text or rule.plan != "none")
        or len(view.rows) < rule.least_lines
        or bool(profile.cut and profile.cut.search(match[0]))
        or cropped
        or any(view.could_wrap(*one, columns) for one in spans)
        or (0 < profile.reading_columns < view.columns and bool(profile.box and profile.box.edge))
    )
    quoted = rule.heading is not None and len(rule.heading.findall(match[0])) > 1
    exact = rule.exact and rule.pattern is not None
    overlong = 0 < rule.most_lines <= text.count("\n") + 1
    changes = list(rule.change.finditer(view.text)) if rule.change else []
    detail = [groups.get("detail", ""), *(change["text"].rstrip() for change in changes[-1:])]
    request = Request(
        SignalKind(rule.kind),
        text or rule.name,
        source="screen",
        complete=exact and not (cramped or quoted or overlong or withheld),
        tool=tool,
        mcp_tool=tool if server else "",
        subagent=groups.get("subagent", ""),
        command="" if withheld else command,
        paths=tuple(filter(None, path.split("\n"))),
        detail="\n".join(filter(None, detail)),
    )
    place, count = (int(groups.get(name) or 0) for name in ("place", "count"))
    dialog = Dialog(rule, request, options, cramped, match[0], None, place or 1, count, withheld)
    request = replace(request, takes=tuple(_takes(profile, dialog)))
    if question:
        labels = [option.label for option in options[: dialog.other]]
        optional = match.groupdict().get("optional") is not None
        request = replace(request, choices=(*labels, LEAVE_EMPTY) if optional else tuple(labels))
    elif rule.always:
        always = dialog.place_of(rule.always.option)
        if always is not None or rule.always.keys:
            label = "" if always is None else re.sub(_OWN_KEY, "", options[always].label)
            request = replace(request, always=rule.always.covers or label)
    stale = cropped or (cramped and columns < view.columns)
    return replace(dialog, request=request, variant=groups.get("variant", ""), stale=stale)


def _takes(profile: Profile, dialog: Dialog) -> Iterator[Takes]:
    """An announced question has no options yet, but will take words and a denial once it opens."""
    rule = dialog.rule
    has_field = dialog.other is not None or bool(rule.other_keys and not rule.other)
    if rule.kind == "approval":
        if dialog.can(rule.approve):
            yield Takes.APPROVAL
    elif has_field or rule.open:
        yield Takes.WORDS
    if any(option.ticked is not None for option in dialog.options):
        yield Takes.SEVERAL
    if dialog.can(rule.deny) or rule.open:
        yield Takes.DENIAL
        if rule.kind == "approval" and has_field:
            yield Takes.REASON
        elif profile.program:
            yield Takes.FOLLOW_UP


def _options(rule: DialogRule, match: re.Match[str], view: ScreenView) -> tuple[Option, ...]:
    if rule.values:
        value = match.groupdict().get("value")
        return tuple(Option(label, "", label == value) for label in rule.values)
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
        box = re.match(_TICK, label) if rule.submit else None
        label, ticked = (box["label"], box["tick"] != " ") if box else (label, None)
        ticked = bool(fields["ticked"]) if "ticked" in fields else ticked
        options.append(Option(label, fields.get("key", ""), selected, ticked))
    return tuple(options)
