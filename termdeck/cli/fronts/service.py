from termdeck.cli.call import CommandCall


def service_status(call: CommandCall) -> int:
    status = call.result()
    call.show(status)
    return 0 if status["running"] else 1
