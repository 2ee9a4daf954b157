from termdeck.cli.call import Call


def service_status(call: Call) -> int:
    status = call.result()
    call.show(status)
    return 0 if status["running"] else 1
