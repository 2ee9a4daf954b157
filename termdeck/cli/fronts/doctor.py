import shutil
import sys
import textwrap

from termdeck.cli.call import CommandCall
from termdeck.core.text import one_line


def doctor(call: CommandCall) -> int:
    findings = call.result()
    failed = [one["check"] for one in findings if one["status"] == "fail"]
    if call.json:
        call.show(findings)
    else:
        _print(findings)
        print(f"\nFailed: {', '.join(failed)}." if failed else "\nNo check has failed.")
    return 1 if failed else 0


def _print(findings: list[dict[str, str]]) -> None:
    width = max(len(finding["check"]) for finding in findings)
    for one in findings:
        _hanging(f"{one['status']:5} {one['check']:{width}}  ", one["detail"])
        if one["cure"]:
            _hanging(f"{'':{width + 7}} → ", one["cure"])


def _hanging(start: str, text: str) -> None:
    """Print `text` wrapped behind `start`. Into a pipe, it is not wrapped."""
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = textwrap.wrap(
        one_line(text, 999),
        max(20, columns - len(start)),
        break_long_words=False,
        break_on_hyphens=False,
    )
    print(start + ("\n" + " " * len(start)).join(lines))
