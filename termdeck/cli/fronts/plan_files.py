from termdeck.cli.call import Call


def plan_check(call: Call) -> None:
    from termdeck.plans.parsing.preview import preview_lines

    print("\n".join(preview_lines(call.result())))
