from termdeck.cli.call import CommandCall


def capture(call: CommandCall) -> None:
    call.show("\n".join(call.result()["rows"]).rstrip("\n"))
