from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_hanging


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
        print_hanging(f"{one['status']:5} {one['check']:{width}}  ", one["detail"])
        if one["cure"]:
            print_hanging(f"{'':{width + 7}} → ", one["cure"])
