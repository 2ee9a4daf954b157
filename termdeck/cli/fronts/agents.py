from typing import Any

from termdeck.agents.abilities import ABILITIES
from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_hanging, print_result


def agents(call: CommandCall) -> int:
    found = call.result()
    if call.arguments["name"]:
        _explain(found[0])
        return 0
    rows = [
        one | {"run_with": one["version_run"] or "never run", "can": _gist(one)} for one in found
    ]
    print_result(rows, ("name", "installed", "run_with", "can"))
    print(call.cure("\n`termdeck agents NAME` explains each ability, and each gap."))
    return 0


def _gist(agent: dict[str, Any]) -> str:
    can, gaps = agent["can"], agent["gaps"]
    if len(can) <= len(gaps):
        return ", ".join(can)
    return f"all but {', '.join(gaps)}" if gaps else "all"


def _explain(agent: dict[str, Any]) -> None:
    run = f"run with {agent['version_run']}" if agent["version_run"] else "never run"
    installed = "installed" if agent["installed"] else "not installed"
    print_hanging("", f"{agent['title'] or agent['name']}: {installed}, {run}")
    width = max(len(ability.name) for ability in ABILITIES)
    for ability in ABILITIES:
        gap = agent["gaps"].get(ability.name)
        print_hanging(
            f"{'no' if gap else 'yes':3}  {ability.name:{width}}  ", gap or ability.meaning
        )
