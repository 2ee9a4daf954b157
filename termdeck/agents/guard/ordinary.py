"""The everyday programs: those that read and search, and those that move and delete."""

import os
import re
from collections.abc import Sequence

from termdeck.agents.guard.git import require_reading_git
from termdeck.agents.guard.options import refuse_options
from termdeck.agents.guard.workspace import GuardedWorkspace, NotOrdinary

_WITHOUT_FILES = ("echo", "printf", "pwd", "true", "false", "tr", "basename", "dirname", "which")
_GREP = "--filter --pager --view --query --save-config --config -Q"
"""Options of ugrep, which may be installed as grep."""
_READERS = {
    **dict.fromkeys(("cat", "head", "tail", "ls", "stat", "nl", "cut", "comm", "cmp", "od"), ""),
    **dict.fromkeys(("diff", "test", "realpath", "readlink", "uniq", "sed", "find"), ""),
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    **dict.fromkeys(("wc", "du"), "--files0-from"),
    "file": "-C --compile",
    "rg": "--pre --hostname-bin",
    "sort": "-o -T --output --compress-program --temporary-directory --files0-from",
    "tree": "-o -R",
}
"""The programs that read, each with its options that do more than read."""
_CHANGERS = {
    "rm": "-[rRfdv]+|--(recursive|force|dir|verbose)",
    "rmdir": "-v",
    "mv": "-[fnv]+|--(force|no-clobber|verbose)",
    "cp": "-[rRapfnv]+|--(recursive|force|no-clobber|verbose)",
    "mkdir": "-[pv]+|--parents",
    "touch": "-[acm]+",
}
"""The programs that change files, each with its allowed options. None of those takes a value."""
_FIND_ACTION = re.compile("-(exec(dir)?|ok(dir)?|delete|fprint[0f]?|fls|files0-from)")
_SED_ADDRESS = r"(\d+|\$|/[^/\\\[\n]*/)"
_SED_PRINTING = re.compile(rf"({_SED_ADDRESS}(,\+?{_SED_ADDRESS})?p;? ?)+")

PROGRAMS = frozenset({*_WITHOUT_FILES, *_READERS, *_CHANGERS, "git", "cd"})


def require_ordinary(words: Sequence[str], workspace: GuardedWorkspace) -> None:
    """Raises NotOrdinary."""
    program = words[0]
    if program not in PROGRAMS:
        raise NotOrdinary(f"`{program}` is not among the allowed commands")
    arguments = [one for word in words[1:] for one in workspace.expand(word)]
    if program == "git":
        require_reading_git(arguments, workspace)
    elif program in _CHANGERS:
        _require_inside(program, arguments, workspace)
    elif program in _READERS:
        _require_reading(program, arguments)
        for word in arguments:
            workspace.may_name(word)


def _require_reading(program: str, arguments: Sequence[str]) -> None:
    refuse_options(arguments, _READERS[program])
    if program == "find" and (action := next(filter(_FIND_ACTION.fullmatch, arguments), "")):
        raise NotOrdinary(f"`{action}` does more than read")
    if program == "uniq" and not all(re.fullmatch("-[cdiu]+", word) for word in arguments[:-1]):
        raise NotOrdinary("`uniq` may take one file, since it writes to a second")
    if program == "sed":
        quiet, script, *files = [*arguments, "", ""]
        if quiet != "-n" or not _SED_PRINTING.fullmatch(script) or "-" in {f[:1] for f in files}:
            raise NotOrdinary("`sed` may only print lines, as in `sed -n 5,9p FILE`")


def _require_inside(program: str, arguments: Sequence[str], workspace: GuardedWorkspace) -> None:
    paths = list(arguments)
    while paths and re.fullmatch(_CHANGERS[program], paths[0]):
        del paths[0]
    if paths[:1] == ["--"]:
        del paths[0]
    elif option := next((word for word in paths if word.startswith("-")), ""):
        raise NotOrdinary(f"`{program}` may not take `{option}` there")
    if program in ("mv", "cp"):
        for source in paths[:-1]:
            _require_transfer(program, source, paths[-1], workspace)
        return
    for path in paths:
        (workspace.may_remove if program.startswith("rm") else workspace.may_write)(path)


def _require_transfer(program: str, source: str, to: str, workspace: GuardedWorkspace) -> None:
    (workspace.may_remove if program == "mv" else workspace.may_name)(source)
    target = workspace.may_write(to)
    if target.is_dir() or to.endswith("/"):
        target = workspace.may_write(os.path.join(to, os.path.basename(source.rstrip("/"))))
    if program == "cp" and target.is_dir():
        raise NotOrdinary("copying over a folder would write through the links in it")
    workspace.receive(source, target)
