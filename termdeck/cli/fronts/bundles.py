from termdeck.admin.bundles.telling import import_report
from termdeck.cli.call import Call


def bundle_import(call: Call) -> None:
    call.show(import_report(call.result()))
