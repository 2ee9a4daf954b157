"""The disk space that checkpoints take: measuring it, packing it, and giving it back."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.credits import parse_credits
from termdeck.checkpoints.errors import CheckpointError
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.index import ScanCache
from termdeck.checkpoints.limits import MEBIBYTE, CheckpointLimits
from termdeck.checkpoints.objects import ObjectStore
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.files import replace_file
from termdeck.core.paths import Paths, private_folder
from termdeck.core.text import one_line

GROWTH_BYTES = 24 * MEBIBYTE
"""A store is packed when it has grown by this much, and by a quarter."""
_LOOSE_OBJECTS = 1000
_PACKS = 20
_PACKED = "packed-size"
_UNSWEPT = "unswept"
"""This file is there while a pack may hold copies that nothing needs."""


def size_and_cap(paths: Paths, settings: CheckpointSettings) -> tuple[int, int]:
    """The bytes that all workspaces' checkpoints take, and the most that they may take."""
    return folder_bytes(paths.checkpoints), CheckpointLimits.of(settings).store_bytes


def folder_bytes(folder: Path) -> int:
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(f"{place}/{name}").st_size
    return total


def may_hold_waste(objects: ObjectStore) -> bool:
    return (objects.folder / _UNSWEPT).exists() or _has_grown(objects)


def pack_if_grown(history: CheckpointHistory) -> None:
    """Store the versions of a file as differences. It drops nothing, so turns need not wait."""
    objects = history.objects
    if not _has_grown(objects):
        return
    with history.locked():
        _write_refs(history)  # git pairs the versions of a file by the names that it finds there.
    with _packing(objects):
        if _has_grown(objects):
            (objects.folder / _UNSWEPT).touch(0o600)
            _repack(objects, "--keep-unreachable")
            _note_size(objects)


@contextmanager
def freeing(history: CheckpointHistory) -> Iterator[None]:
    """Hold the workspace's lock, and at the end erase every copy that nothing needs any more."""
    objects = history.objects
    with _packing(objects), history.locked():
        yield
        for scratch in objects.folder.glob("scratch/*"):
            if time.time() - scratch.stat().st_mtime > 3600:  # A diff uses one without the lock.
                shutil.rmtree(scratch)
        if not (history.checkpoints(limit=1) or history.records.turns()):
            history.records.set_seen("")
            ScanCache().save(objects)
        # The database decides what is kept. git needs refs only for this collection.
        history.records.flush()
        if _write_refs(history):
            _repack(objects)
        else:
            for pack in objects.folder.glob("objects/pack/*"):
                pack.unlink()
        objects.git().run("prune", "--expire=now")
        (objects.folder / _UNSWEPT).unlink(missing_ok=True)
        _note_size(objects)


@contextmanager
def _packing(objects: ObjectStore) -> Iterator[None]:
    try:
        with (private_folder(objects.folder) / "packing").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise CheckpointError(one_line(f"cannot pack checkpoints: {error}", 400)) from error


def _counts(objects: ObjectStore) -> dict[str, int]:
    lines = objects.git().line("count-objects", "-v").split("\n")
    counts = {name: int(value) for name, value in (line.split(": ") for line in lines)}
    return counts | {"bytes": (counts["size"] + counts["size-pack"]) * 1024}


def _note_size(objects: ObjectStore) -> None:
    replace_file(objects.folder / _PACKED, b"%d" % _counts(objects)["bytes"])


def _has_grown(objects: ObjectStore) -> bool:
    if not (objects.folder / "HEAD").exists():
        return False
    counts, packed = _counts(objects), 0
    with suppress(OSError, ValueError):
        packed = int((objects.folder / _PACKED).read_bytes())
    is_larger = counts["bytes"] - packed > max(GROWTH_BYTES, packed / 4)
    return is_larger or counts["count"] > _LOOSE_OBJECTS or counts["packs"] > _PACKS


def _repack(objects: ObjectStore, *options: str) -> None:
    git = replace(objects.git("pack.threads=1", "pack.windowMemory=128m"), low_priority=True)
    git.run("repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index", *options)


def _write_refs(history: CheckpointHistory) -> bool:
    """Name all that is needed. Returns whether anything is."""
    objects, records = history.objects, history.records
    kept = {checkpoint.snapshot for checkpoint in history.checkpoints()}
    kept.update((records.seen(), ScanCache.load(objects).snapshot))
    for turn in records.turns():
        kept.add(turn.snapshot)
        kept.update(mark.snapshot for mark in (turn.trail.marks if turn.trail else ()))
    credits = (credit for stored in records.credits() for credit in parse_credits(stored).values())
    kept.update(entry.blob for credit in credits for entry in credit.part or () if entry)
    asked = "".join(f"{name}\n" for name in sorted(kept - {""})).encode()
    found = objects.git().line("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
    refs = "".join(f"{name} refs/kept/{name}\n" for name in found if name.isalnum())
    replace_file(objects.folder / "packed-refs", refs.encode())
    return bool(refs)
