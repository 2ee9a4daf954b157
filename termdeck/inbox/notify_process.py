"""Send notices through apprise, in a process of its own, since apprise is heavy and blocks.

It reads `{urls, notices}` on stdin, since a URL is a secret and arguments are public. It prints
`[url's index, problem]` for each notice at each URL, as soon as that is known.
"""

import json
import logging
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import apprise


def _send(service: apprise.Apprise, title: str, body: str) -> str:
    if not service:
        return "apprise does not understand this URL"
    if not service.notify(body=body or title, title=title, body_format=apprise.NotifyFormat.TEXT):
        return "it could not be reached, or refused the message"
    return ""


def _serve(index: int, service: apprise.Apprise, notices: list[list[str]]) -> None:
    for title, body in notices:
        os.write(1, json.dumps([index, _send(service, title, body)]).encode() + b"\n")


def main() -> None:
    job = json.load(sys.stdin)
    signal.alarm(job["seconds"])  # It ends in time even if the server has died.
    logging.disable()
    # One at a time: apprise loads its plugins on first use, and not safely from several threads.
    services = [apprise.Apprise(url.strip()) for url in job["urls"]]
    with ThreadPoolExecutor(len(services) or 1) as threads:
        for index, service in enumerate(services):
            threads.submit(_serve, index, service, job["notices"])


if __name__ == "__main__":
    main()
