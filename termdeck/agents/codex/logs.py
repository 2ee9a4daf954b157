"""Read a Codex conversation: what it inherited as a fork, its own files, and its subagents'."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from termdeck.agents.codex import rollout_files
from termdeck.agents.codex.rollout_files import Rollouts
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Batch, Env, Log, agent_folder
from termdeck.agents.logs.fields import count, iso_time, mapping, parse_object, string
from termdeck.agents.logs.moving import CONVERSATION, MovableLogs, plain_name
from termdeck.agents.logs.threads import SubagentOrigin, ThreadedLogs
from termdeck.core.conversation import Details, Entry, EntryKind


class CodexLogs(ThreadedLogs, MovableLogs):
    """No record is rewritten in a move: a fork points into its parent's log by byte offset."""

    folder_variables = ("CODEX_HOME",)
    log_name = re.compile(
        rf"rollout-\d{{4}}-\d\d-\d\dT\d\d-\d\d-\d\d-(?P<id>{CONVERSATION})"
        rf"(?:_{CONVERSATION})?\.jsonl",
        re.ASCII,
    )

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        home = _home(env)
        rollouts, titles = Rollouts(home), _titles(home, prefix)
        ids = (
            id for id in rollouts.ids() if id.startswith(prefix) and not rollouts.is_subagent(id)
        )
        return [log for id in ids if (log := rollouts.log(id, titles.get(id, "")))]

    def locate(self, conversation: str, env: Env) -> Log | None:
        home = _home(env)
        rollouts = Rollouts(home, since=conversation)
        if not rollouts.files(conversation):
            rollouts = Rollouts(home)
        if not rollouts.files(conversation) or rollouts.is_subagent(conversation):
            return None
        return rollouts.log(conversation, _titles(home, conversation).get(conversation, ""))

    def origin(self, subagent: Log) -> SubagentOrigin:
        try:
            meta = rollout_files.meta(subagent.path)
        except OSError:
            meta = {}
        source = mapping(meta.get("source")).get("subagent")
        if spawn := mapping(mapping(source).get("thread_spawn")):
            names = (string(spawn.get(f"agent_{part}")) for part in ("path", "nickname", "role"))
            return SubagentOrigin(next(filter(None, names), "subagent"))
        name = string(source) or string(mapping(source).get("other")) or "subagent"
        return SubagentOrigin(
            name, uncalled_at=iso_time(meta.get("timestamp")) or subagent.modified_at
        )

    def read_thread(self, log: Log, cursor: str, is_subagent: bool) -> Iterator[Batch]:
        from termdeck.agents.codex.log_records import CodexParser

        files = [*log.earlier, log.path]
        at, start = _resumed(files, cursor)
        parser = CodexParser(start)
        if is_subagent:
            # A subagent's file may begin with a copy of its parent's history.
            parser.first = count(rollout_files.meta(files[0]).get("subagent_history_start_ordinal"))
        elif (at, start.offset) == (0, 0):
            # These batches have no cursor, so a reader that stops among them starts over.
            for entries in _inherited(files[0], start):
                yield Batch(entries, Details(), "")
        for number, path in enumerate(files[at:], at):
            if number > at:
                start.offset = 0
            start.memory["file"] = number
            for batch in jsonl.batches(path, parser):
                yield replace(batch, details=replace(batch.details, title=log.title))

    def folder(self, cwd: str, env: Env) -> Path:
        return _home(env) / "sessions"

    def account(self, env: Env) -> Path:
        return _home(env)

    def held_file(self, conversation: str, env: Env) -> Path | None:
        if (locks := _home(env) / "thread-writer-locks").is_dir():
            return locks / f"{conversation}.lock"
        log = self.locate(conversation, env)
        return log.path if log else None

    def own_files(self, log: Log) -> dict[str, Path]:
        threads = (log, *log.subagents)
        return {plain_name(path): path for one in threads for path in (*one.earlier, one.path)}

    def inherited_files(self, log: Log) -> dict[str, Path]:
        history = rollout_files.history((*log.earlier, log.path)[0])
        return {plain_name(path): path for _, path, _ in history if path}

    def is_part_of(self, conversation: str, name: str) -> bool:
        """A subagent's file is named like that of any other thread."""
        return self.conversation_in(name) is not None

    def has_file(self, name: str, env: Env) -> bool:
        _, thread, rollout = rollout_files.name_parts(name) or ("", "", "")
        return rollout_files.file_of(_home(env), rollout or thread) is not None

    def place_for(self, name: str, cwd: str, env: Env) -> Path:
        day, _, _ = rollout_files.name_parts(name) or ("", "", "")
        return Path(self.folder(cwd, env), *day.split("-"), name)


def _home(env: Env) -> Path:
    return agent_folder(env, "CODEX_HOME", ".codex")


def _titles(home: Path, prefix: str) -> dict[str, str]:
    try:
        with (home / "session_index.jsonl").open(encoding="utf-8", errors="replace") as file:
            records = (parse_object(line) for line in file if prefix in line)
            return {string(row.get("id")): string(row.get("thread_name")) for row in records}
    except OSError:
        return {}


def _resumed(files: list[Path], stored: str) -> tuple[int, jsonl.LogCursor]:
    """Which of a thread's files to go on in, and from where."""
    if stored:
        last = len(files) - 1
        at = min(last, jsonl.LogCursor.loads(stored).memory.get("file", last))
        if (cursor := jsonl.resumed(files[at], stored)).offset:
            return at, cursor
    return 0, jsonl.LogCursor()


def _inherited(path: Path, cursor: jsonl.LogCursor) -> Iterator[list[Entry]]:
    """A fork's log holds no history. That is in its ancestors' logs, each up to an ordinal."""
    from termdeck.agents.codex.log_records import CodexParser

    stretches: list[tuple[Path, int]] = []
    for rollout, file, end in rollout_files.history(path):
        if file is None:
            gone = f"Forked from {rollout}, whose log is gone"
            yield [Entry(f"fork:{rollout}", EntryKind.NOTICE, gone)]
        else:
            stretches.append((file, min([end, *(later for _, later in stretches)])))
    for file, end in reversed(stretches):
        # The fork can be rewound into these turns, so it keeps their prompts.
        parser = CodexParser(jsonl.LogCursor(prompts=cursor.prompts))
        parser.end = end
        for batch in jsonl.batches(file, parser):
            yield batch.entries
            if parser.ended:
                break
        yield list(parser.abandon_calls())


LOGS = CodexLogs()
