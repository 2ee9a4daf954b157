"""Decide which of the changes that happened during a turn are that turn's."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs.writes import LoggedWrites, logged_writes
from termdeck.checkpoints.changes import Change, blobs_to_diff
from termdeck.checkpoints.claims import Claim, Claimant
from termdeck.checkpoints.credits import Author, Credit
from termdeck.checkpoints.ignored_files import is_by_product
from termdeck.checkpoints.objects import DIFF_BYTES, ObjectStore
from termdeck.checkpoints.snapshot import FileEntry, Snapshot
from termdeck.checkpoints.trail import stages
from termdeck.checkpoints.undo import merged_entry
from termdeck.core.checkpoint import Stint, Trail
from termdeck.core.dataclass import dataclass
from termdeck.core.hunks import changed_spans, git_lines

_LOG_PAUSES = (0.1, 0.2, 0.4)
"""An agent may show that its turn is over a moment before it logs that."""


@dataclass(frozen=True)
class _Stage:
    """One file, from one scan to the next."""

    change: Change
    author: Author
    others: tuple[str, ...]
    without: FileEntry | None
    """What the file would have come to without this turn."""


def attribute(
    objects: ObjectStore,
    trail: Trail,
    before: Snapshot,
    after: Snapshot,
    whole: list[Change],
    background_jobs: bool = True,
) -> dict[str, Credit]:
    """A credit for each path whose change is not simply the turn's.

    Without `background_jobs`, a call is taken to write only while it runs.
    """
    logged = _own_writes(trail.own) if whole or trail.marks else _writes(trail.own)
    # With no log, all is the turn's that nothing speaks against, however early or late.
    unbounded = trail.own if logged else replace(trail.own, began=0, ended=math.inf)
    own = Claimant(objects.root, unbounded, logged)
    peers = [Claimant(objects.root, peer, _peer_writes(peer)) for peer in trail.peers]
    by_path: dict[str, list[_Stage]] = defaultdict(list)
    for change, occasion in stages(objects, trail, before, after, whole):
        theirs = [peer.claim(occasion) for peer in peers]
        claim = own.claim(occasion)
        claim = replace(claim, possible=claim.possible and background_jobs)
        by_path[change.path].append(_judged(objects, change, claim, theirs))
    credits = {path: _credit(objects, each) for path, each in by_path.items()}
    unseen = _edited_without_copy(objects, before, logged) - by_path.keys()
    credits |= dict.fromkeys(unseen, Credit(Author.TURN))
    return {path: credit for path, credit in credits.items() if credit}


def _edited_without_copy(
    objects: ObjectStore, before: Snapshot, logged: LoggedWrites | None
) -> set[str]:
    """The paths that the turn edited where no snapshot looks, as in a submodule."""
    places = {Path(file) for call in (logged.calls if logged else ()) for file in call.files}
    inside = (place for place in places if place.is_relative_to(objects.root) and place.is_file())
    paths = (str(place.relative_to(objects.root)) for place in inside)
    return {path for path in paths if before.manifest.why_no_copy(path)}


def _writes(stint: Stint) -> LoggedWrites | None:
    return logged_writes(stint.log, stint.began, stint.ended) if stint.log else None


def _own_writes(stint: Stint) -> LoggedWrites | None:
    logged = _writes(stint)
    for pause in _LOG_PAUSES if stint.log else ():
        if logged and logged.logged_until == math.inf:
            break
        time.sleep(pause)
        logged = _writes(stint)
    return logged


def _peer_writes(stint: Stint) -> LoggedWrites | None:
    """A call is logged as it starts, so a turn that is still going has logged all that matter."""
    logged = _writes(stint)
    return logged and replace(logged, logged_until=math.inf)


def _judged(objects: ObjectStore, change: Change, own: Claim, theirs: Sequence[Claim]) -> _Stage:
    rivals = [claim for claim in theirs if claim.named or claim.running]
    others = tuple(claim.session for claim in [c for c in rivals if c.named] or rivals)
    author = _author(own, rivals)
    if author is Author.UNCLEAR and change.ignored and is_by_product(change.path):
        author = Author.OTHER  # A server's log is not worth a question.
    if author:
        return _Stage(change, author, () if author is Author.TURN else others, change.old)
    return _Stage(change, *_by_lines(objects, change, own, rivals, others))


def _author(own: Claim, rivals: Sequence[Claim]) -> Author | None:
    """Who made the change. Returns None if only a look at its lines can tell."""
    if not (own.named or own.running):
        return Author.UNCLEAR if own.possible and not rivals else Author.OTHER
    if not own.named:
        if any(claim.named and claim.running for claim in rivals):
            return Author.OTHER
        return Author.UNCLEAR if rivals or own.midway else Author.TURN
    alone = own.by_command or not (rivals or own.waited)
    return Author.TURN if own.running and alone and not any(c.named for c in rivals) else None


def _by_lines(
    objects: ObjectStore,
    change: Change,
    own: Claim,
    rivals: Sequence[Claim],
    others: tuple[str, ...],
) -> tuple[Author, tuple[str, ...], FileEntry | None]:
    """Give each hunk to the session whose edits spell it out."""
    unclear = Author.UNCLEAR, others, change.old
    blobs = blobs_to_diff(objects, change.old, change.new)
    if change.uncovered or max(objects.sizes(blobs)) > DIFF_BYTES:
        return unclear
    old, new = map(git_lines, objects.read_each(blobs))
    hunks = changed_spans(objects.git().run("diff", "--text", "--unified=0", *blobs))
    without, owners = list(new), set()
    for removed, added in reversed(hunks):
        lines = _telling_lines(old[removed], new[added])
        is_own, is_theirs = own.explains(lines), any(claim.explains(lines) for claim in rivals)
        if is_own == is_theirs:
            return unclear
        owners.add(is_own)
        if is_own:
            without[added] = old[removed]
    if owners == {False}:
        return Author.OTHER, others, change.old
    if False not in owners:
        return (Author.TURN, (), change.old) if own.edits else unclear
    if change.new is None:
        return unclear
    return Author.TURN, others, FileEntry(change.new.mode, objects.write(b"".join(without)))


def _telling_lines(removed: Sequence[bytes], added: Sequence[bytes]) -> list[str]:
    """Two diffs of one edit may disagree on which blank line or brace is the new one."""
    signed = [("-", line) for line in removed] + [("+", line) for line in added]
    lines = [sign + line.decode(errors="replace").strip() for sign, line in signed]
    return [line for line in lines if re.search(r"\w", line)] or lines


def _credit(objects: ObjectStore, history: Sequence[_Stage]) -> Credit | None:
    others = tuple(dict.fromkeys(session for stage in history for session in stage.others))
    own = [stage for stage in history if stage.author is not Author.OTHER]
    if not own:
        return Credit(Author.OTHER, others)
    is_clear = all(stage.author is Author.TURN for stage in own)
    author = Author.TURN if is_clear else Author.UNCLEAR
    if len(own) == len(history) and all(stage.without == stage.change.old for stage in own):
        return None if is_clear else Credit(author, others)
    if any(stage.change.uncovered for stage in history):
        return Credit(Author.UNCLEAR, others)
    without = final = history[-1].change.new
    for stage in reversed(own):
        if without == stage.change.new:
            without = stage.without
        elif not (without := merged_entry(objects, stage.change.new, without, stage.without)):
            return Credit(Author.UNCLEAR, others, (own[0].change.old, final))
    return Credit(author, others, (without, final))
