from termdeck.admin.bundles.import_report import import_report
from termdeck.cli.call import CommandCall


def bundle_import(call: CommandCall) -> None:
    call.show(import_report(call.result()))
