"""`termdeck ralph sessions`."""

import time
from dataclasses import asdict

import click

from termdeck.agents.logs.base import Log
from termdeck.agents.ralph.logs import RalphLogs
from termdeck.cli.printing import print_json, print_result
from termdeck.core.paths import Paths
from termdeck.core.text import age, one_line, plural, visible
from termdeck.ralph.conversation_logs import ConversationLogs
from termdeck.ralph.journal import DamagedJournal
from termdeck.ralph.settings import user_settings

_COLUMNS = ("id", "status", "turns", "tokens", "age", "workspace", "title")
_json = click.option("--json", is_flag=True, help="Print JSON.")


@click.group(no_args_is_help=False, context_settings={"help_option_names": ["-h", "--help"]})
def _sessions() -> None:
    """List, show and remove ralph's conversations."""


@_sessions.command("list")
@_json
def _list(json: bool) -> None:
    """List ralph's conversations, the latest first."""
    archive = ConversationLogs(Paths())
    rows = [_facts(archive, log) for log in archive.logs()]
    if json:
        print_json(rows)
    elif rows:
        print_result([row | {"id": str(row["id"])[:8]} for row in rows], _COLUMNS)
    else:
        print("There are none yet. `termdeck ralph` starts one.")


@_sessions.command("show")
@click.argument("id")
@_json
def _show(id: str, json: bool) -> None:
    """Show a conversation, with all that was said and done."""
    archive = ConversationLogs(Paths())
    log = archive.logs(archive.resolve(id))[0]
    entries = {entry.key: entry for batch in RalphLogs().read(log) for entry in batch.entries}
    facts = _facts(archive, log)
    if json:
        print_json(facts | {"entries": [asdict(entry) for entry in entries.values()]})
        return
    print_result({name: value for name, value in facts.items() if name != "updated_at"})
    for entry in entries.values():
        tool = entry.tool
        text = f"{tool.name} {tool.subject} ({tool.status})" if tool else entry.text
        print(f"[{entry.kind}]", visible(text).replace("\n", "\n  "))


@_sessions.command("clean")
@click.option(
    "--older-than",
    metavar="DAYS",
    type=click.FloatRange(min=0),
    help="The age in days from which they are removed. The default is 30.",
)
def _clean(older_than: float | None) -> None:
    """Remove the logs of old conversations. They can then not be resumed."""
    paths = Paths()
    days = user_settings(paths).ralph.session.clean_after_days if older_than is None else older_than
    removed = len(ConversationLogs(paths).clean(days))
    print(f"Removed {plural(removed, 'conversation')} older than {days:g} days.")


def _facts(archive: ConversationLogs, log: Log) -> dict[str, object]:
    facts: dict[str, object] = {"id": log.conversation, "status": "damaged"}
    facts |= {"turns": 0, "tokens": 0, "model": "", "workspace": "", "title": ""}
    try:
        found = archive.read(log.conversation)
    except DamagedJournal:
        pass
    else:
        facts |= {
            "status": "open" if archive.is_held(found.id) else found.outcome or "new",
            "turns": found.turns,
            "tokens": found.spent,
            "model": found.start.get("model"),
            "workspace": found.start.get("workspace"),
            "title": one_line(found.title, 60),
        }
    still = age(time.time() - log.modified_at)
    return facts | {"age": still, "updated_at": log.modified_at, "log": str(log.path)}


SESSIONS = _sessions
