from termdeck.cli.asking import ask, can_ask
from termdeck.cli.call import CommandCall
from termdeck.commands.routing import CWD, ON
from termdeck.core.text import one_line


def init(call: CommandCall) -> None:
    given = (value for name, value in call.arguments.items() if name not in (CWD, ON))
    if can_ask() and all(value is None or value is False or value == () for value in given):
        _interview(call)
    result = call.result()
    hidden = result.pop("overridden")
    call.show(result)
    if hidden:
        from termdeck.cli.fronts.config import offer_pruning

        call.show([*hidden, call.cure("`termdeck config prune` removes these from the file")])
        offer_pruning(call)


def _interview(call: CommandCall) -> None:
    from termdeck.workspace.projects.suggestions import dollars

    offered = call.run("project proposal", {CWD: call.arguments[CWD]})
    agents = offered["agents"]
    print(f"Setting up {one_line(offered['name'])}. Enter takes what is in brackets; - means none.")
    print(f"The agents are: {', '.join(agents)}")

    def answer(question: str, default: str) -> str:
        return "" if (text := ask(question, default)) == "-" else text

    while (agent := answer("Default agent", offered["agent"]).lower()) not in ("", *agents):
        print("Give one of those agents, or - for none.")
    check = answer("Check command, which says that work is done", offered["check"])
    setup = answer("Setup command, run in each new worktree", offered["setup"])
    while (cap := dollars(answer("Spend cap for its plans, in dollars", offered["cap"]))) is None:
        print("Give a number, such as 25.")
    call.arguments |= {"agent": agent, "check": [check], "setup": setup, "max_cost": cap}
