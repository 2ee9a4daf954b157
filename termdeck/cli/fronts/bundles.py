from termdeck.cli.call import Call
from termdeck.deck.bundles.telling import import_report


def bundle_import(call: Call) -> None:
    call.show(import_report(call.result()))
