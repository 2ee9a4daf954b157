"""Find what has been asked and done so far, back through earlier handoffs. It blocks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs.writes import named_in
from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.opening import history_at
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import CheckpointKind
from termdeck.core.conversation import Conversation, Entry, EntryKind, ToolCall, ToolStatus
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import masked
from termdeck.core.session import SessionRecord
from termdeck.handoff.brief import OPENING, WorkSoFar
from termdeck.prompts.cut_off import GO_ON
from termdeck.prompts.limit_waits import GO_ON_AT_RESET
from termdeck.transcripts.archive import Archive
from termdeck.transcripts.export import as_markdown
from termdeck.transcripts.sources import Scope
from termdeck.workspace.repository.status import read_status
from termdeck.workspace.root import workspace_root

_REPLIES = 3
_TURNS = 200
_SHELL_TOOL = re.compile(r"bash|shell|exec|command|terminal|^run", re.IGNORECASE)
_CHECK = re.compile(
    r"""(?x) (?:^|[;&|(]) \s* (?:\w+=\S*\s+|timeout\s+\S+\s+|time\s+)*
    (?: (?:\S*/)? (?:npx|bunx|uvx|(?:uv|poetry|pdm|hatch)\s+run|(?:bundle|pnpm)\s+exec
                    |python[\d.]*\s+-m) \s+ )? (?:\S*/)?
    (?: pytest|unittest|tox|nox|mypy|pyright|ruff|jest|vitest|mocha|tsc|eslint|rspec|phpunit|ctest
      | make|ninja
      | (?:cargo|go|npm|pnpm|yarn|bun|deno|just|mvnw?|gradlew?|dotnet|mix|swift|bazel|rake|zig)
        \s+ (?:run\s+)? (?:test|check|typecheck|lint|build|clippy|vet|verify) ) \b""",
    re.MULTILINE,
)


@dataclass(frozen=True)
class WorkStretch:
    """One session's part of the work."""

    record: SessionRecord
    transcript: Conversation | None


def stretches_of(archive: Archive, record: SessionRecord) -> list[WorkStretch]:
    """The oldest first, and that of `record` last. Its agent may have been typed into a shell."""
    origins = replace(archive.origins, running={})
    records = {one.id: one for one in origins.records}
    if source := origins.source(record):
        archive.scan(Scope((source,), homes=()))
    id = source.conversation if source else ""
    found = [WorkStretch(record, archive.index.conversation(id))]
    # A conversation that was begun after the handoff has left that work behind.
    while (link := record.handed_from) and link.successor in ("", id) and link.session in records:
        record, id = records.pop(link.session), link.transcript
        found.append(WorkStretch(record, archive.index.conversation(id)))
    return found[::-1]


def whole_transcript(archive: Archive, stretches: Sequence[WorkStretch]) -> Iterator[str]:
    for one in stretches:
        if one.transcript:
            yield from map(
                masked, as_markdown(one.transcript, archive.index.tree(one.transcript.id))
            )
            yield "\n"


def note_words(
    work: WorkSoFar,
    archive: Archive,
    stretch: WorkStretch,
    given: Sequence[str],
    checks: Sequence[str],
) -> None:
    """`given` has the prompts that termdeck saw go in. They stand in where there is no log."""
    transcript, prompts = stretch.transcript, []
    entries = archive.index.tree(transcript.id).children() if transcript else ()
    work.output = ""
    for entry in (node.entry for node in entries if not node.entry.rewound):
        if entry.kind is EntryKind.USER:
            prompts.append(entry.text)
        elif entry.kind is EntryKind.ASSISTANT and entry.text.strip():
            work.replies = [*work.replies, entry.text][-_REPLIES:]
        elif entry.kind is EntryKind.OUTPUT:
            work.output = f"{work.output[-len(entry.text) - 20_000 :]}\n{entry.text}"
        elif entry.tool and entry.tool.diff and entry.tool.status is ToolStatus.OK:
            work.changed += named_in(entry.tool.diff)
        elif call := check_in(entry, checks):
            work.check = call
    link = stretch.record.handed_from
    for prompt in prompts or given:
        is_brief = link and not link.edited and prompt.lstrip().startswith(OPENING)
        if prompt.strip() and not (is_brief or prompt.lstrip().startswith((GO_ON, GO_ON_AT_RESET))):
            work.prompts.append(prompt)


def check_in(entry: Entry, checks: Sequence[str]) -> ToolCall | None:
    """The project's own check, or a usual command for tests, types, lint or a build."""
    call = entry.tool
    if not (call and _SHELL_TOOL.search(call.name)):
        return None
    is_check = _CHECK.search(call.subject[:2000]) or any(one in call.subject for one in checks)
    return call if is_check else None


def note_files(
    work: WorkSoFar,
    archive: Archive,
    stretches: Sequence[WorkStretch],
    settings: CheckpointSettings,
) -> None:
    """Checkpoints tell the agents' changes from the user's, and know those that were committed.

    The latest turn may have none yet, so the edits that `note_words` found are kept too.
    """
    folder = Path(stretches[-1].record.cwd)
    root, edited = workspace_root(folder), ((folder / name).resolve() for name in work.changed)
    changed = {str(one.relative_to(root)) for one in edited if root in one.parents and one.exists()}
    with history_at(archive.paths, settings, root) as history:
        turns = (
            checkpoint
            for one in stretches
            for checkpoint in history.checkpoints(one.record.id, _TURNS)
            if checkpoint.kind is CheckpointKind.AFTER_TURN and checkpoint.files
        )
        for turn in turns:
            with suppress(TermdeckError):  # What came before it may have been pruned.
                changed.update(change.path for change in Diffs(history).of(turn).changes)
    uncommitted: set[str] = set()
    with suppress(TermdeckError):
        if (root / ".git").exists():
            uncommitted = {change.path for change in read_status(root).changes}

    def named(paths: set[str]) -> list[str]:
        return [path if root == folder.resolve() else str(root / path) for path in sorted(paths)]

    work.changed, work.uncommitted = named(changed), named(uncommitted - changed)
