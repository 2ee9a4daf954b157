"""Who asks, in the few columns of the sidebar."""

from typing import NamedTuple

from termdeck.core.project import project_holding
from termdeck.core.signal import Signal
from termdeck.core.text import one_line
from termdeck.deck.projects import Projects
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.signal_spans import headline, marked, run_of, sender, waited
from termdeck.ui.text.spans import Line, clip, plain, spread, width, wrap

INDENT = ("text", "  ")
_BRIEF_PROJECT = 8


class Asker(NamedTuple):
    label: str
    twin: str
    project: Line
    place: Line
    agent: Line
    task: str
    """Empty when the label already is the task."""


def asker(client: Client, signal: Signal, room: int) -> Asker:
    if session := client.deck.sessions.everywhere.get(signal.session):
        task = "" if session.caption or session.facts.task == session.topic else session.facts.task
        twin = f" #{session.twin}" if session.twin > 1 else ""
        label, place = marked(signal, session.topic), who.place(session, room)
        return Asker(label, twin, who.project(session), place, who.agent(session), task)
    if run := run_of(client, signal):
        project = project_holding(client.deck.part(Projects).known.values(), run.project)
        name: Line = [("accent", one_line(project.name if project else run.project))]
        place = who.place_named(name, one_line(run.branch).removeprefix("termdeck/"), room)
        return Asker(one_line(signal.caption or run.title), "", name, place, [], "")
    return Asker(sender(client, signal), "", [], [], [], "")


def card_head(client: Client, signal: Signal, columns: int) -> tuple[list[Line], Line]:
    """Returns the lines above what is asked, and a single line to use when room is short."""
    one, room = asker(client, signal, columns - 2), columns - 2
    shape = headline(client, signal)[0]
    age: Line = [("muted", f" {waited(client, signal):>3}")]

    def top(label: str, right: Line) -> Line:
        left = room - width(right) - len(one.twin)
        name = [*clip([("strong", label)], left), ("strong", one.twin)]
        verb = headline(client, signal, columns - width(right))[-1:]
        has_room = label == one.label and width(name) + width(verb) <= left
        return spread([shape, *name, *(verb if has_room else [])], right, columns)

    # A label that is the task gets a second line, as no other line says what it is for.
    first = plain(next(wrap([("text", one.label)], room - width(age) - len(one.twin))))
    rest = "" if one.task else one.label[len(first) :].strip()
    below: list[Line] = [[("strong", rest)]] if rest else []
    with_agent = who.joined(one.place, one.agent)
    below.append(with_agent if width(with_agent) <= room else one.place)
    below.append([("muted", "› "), ("text", one.task)] if one.task else [])
    below.append([("muted", f"↳ {one_line(signal.subagent)}")] if signal.subagent else [])
    lines = [top(first if rest else one.label, age)]
    lines += [[INDENT, *clip(line, room)] for line in below if line]
    return lines, top(one.label, [("text", " "), *clip(one.project, _BRIEF_PROJECT)])
