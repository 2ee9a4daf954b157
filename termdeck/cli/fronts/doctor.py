"""It has a parser of its own, so that a failure exits 1 with `--json` too."""

import click

from termdeck.cli.call import Call
from termdeck.commands.declared.doctor import DOCTOR
from termdeck.commands.registry import Registry
from termdeck.core.text import one_line


def _doctor(updates: bool, json: bool) -> int:
    registry = Registry()
    call = Call(registry, registry["doctor"], {"updates": updates}, json)
    findings = call.result()
    if json:
        call.show(findings)
    else:
        _print(findings)
    return int(any(finding["status"] == "fail" for finding in findings))


def _print(findings: list[dict[str, str]]) -> None:
    width = max(len(finding["check"]) for finding in findings)
    for one in findings:
        print(f"{one['status']:5} {one['check']:{width}}  {one_line(one['detail'], 999)}")
        if one["cure"]:
            print(f"{'':{width + 7}} → {one_line(one['cure'], 999)}")


COMMAND = click.Command(
    "doctor",
    callback=_doctor,
    params=[
        click.Option(["--updates"], is_flag=True, help=DOCTOR.params[0].help),
        click.Option(["--json"], is_flag=True, help="Print JSON."),
    ],
    help=DOCTOR.help,
    short_help=DOCTOR.help,
)
