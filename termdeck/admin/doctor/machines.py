"""The links to other machines, as the server has them. No login is tried."""

import shutil
from collections.abc import Iterator, Mapping
from typing import Any

from termdeck import __version__
from termdeck.admin.doctor.finding import Finding
from termdeck.core.control import call_server, reach_server
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import load_machine, machine_names
from termdeck.core.paths import Paths
from termdeck.core.text import version_numbers


def check_machines(paths: Paths, env: Mapping[str, str], ask_server: bool) -> Iterator[Finding]:
    names = machine_names(paths)
    links = _links(paths) if names and ask_server else {}
    for name in names:
        yield _check(paths, env, name, links.get(name))


def _links(paths: Paths) -> dict[str, Any]:
    try:
        rows: Any = call_server(reach_server(paths, start=False), "machine list", {})
    except TermdeckError:
        return {}
    return {row["name"]: row for row in rows}


def _check(paths: Paths, env: Mapping[str, str], name: str, link: Any) -> Finding:
    check = f"machine {name}"
    try:
        machine = load_machine(paths, name)
    except TermdeckError as error:
        cause, _, cure = str(error).rpartition("; ")
        return Finding(check, "fail", cause, cure)
    program = machine.via[0] if machine.via else "ssh"
    if not shutil.which(program, path=env.get("PATH")):
        return Finding(check, "fail", f"it is reached with {program}, which is gone", "install it")
    if link is None:
        return Finding(check, "note", "it is linked only while the server runs")
    if link["state"] != "up":
        cause = (link["problem"] or "").partition("; `termdeck machine connect")[0]
        detail = f"its link is {link['state']}" + (f": {cause}" if cause else "")
        return Finding(check, "warn", detail, f"`termdeck machine connect {name}`")
    detail = f"termdeck {link['version']}, {link['round_trip_ms']} ms away"
    if version_numbers(link["version"]) < version_numbers(__version__):
        cure = f"`termdeck machine install {name}` puts {__version__} there"
        return Finding(check, "note", detail, cure)
    return Finding(check, "ok", detail)
