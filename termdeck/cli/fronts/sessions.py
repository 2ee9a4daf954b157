from termdeck.cli.call import Call


def capture(call: Call) -> None:
    call.show("\n".join(call.result()["rows"]).rstrip("\n"))
