"""Which uses of git only read."""

import copy
import os
import re
from collections.abc import Sequence

from termdeck.agents.guard.options import refuse_options
from termdeck.agents.guard.workspace import GuardedWorkspace, NotOrdinary

_READING = re.compile(
    "status|log|diff|show|blame|grep|shortlog|describe|ls-files|ls-tree|cat-file|rev-parse|rev-list"
    "|merge-base|diff-tree|name-rev|show-ref|for-each-ref|check-ignore|--version"
)
_LISTING = re.compile(
    r"branch( (-[arv]+|--all|--remotes|--list|--show-current))*|tag( -l| --list)?|remote( -v)?"
    r"|stash (list|show)( .*)?|worktree list"
)
_HARMLESS = ("--no-pager", "-P", "--no-optional-locks")


def require_reading_git(arguments: Sequence[str], workspace: GuardedWorkspace) -> None:
    words, place = list(arguments), copy.copy(workspace)
    while words and words[0] in (*_HARMLESS, "-C"):
        if words.pop(0) == "-C" and words:
            place.enter(words.pop(0))
    if not (words and (_READING.fullmatch(words[0]) or _LISTING.fullmatch(" ".join(words)))):
        raise NotOrdinary("git may only read, and takes no `-c`")
    refuse_options(words[1:], "--output --help")
    if words[0] == "grep":
        refuse_options(words[1:], "-O --open-files-in-pager")
    # git runs what a repository's config names, and a worker can write a repository of its own.
    for folder in (place.cwd, *place.cwd.parents):
        below = folder != place.root and folder.is_relative_to(place.root)
        if below and any(os.path.lexists(folder / name) for name in (".git", "HEAD")):
            raise NotOrdinary(f"`{folder.name}` is another repository")
    for word in words[1:]:
        place.may_name(word)
