"""Send notices through apprise, which is heavy and blocks: so, in a process of its own.

It reads `{urls, notices}` on stdin, since a URL is a secret and arguments are public. It prints
`[url's index, problem]` for each notice at each URL, as soon as that is known.
"""

import json
import logging
import os
import signal
import sys
import threading

_NICENESS = 10


def _send(url: str, title: str, body: str) -> str:
    import apprise

    service = apprise.Apprise()
    if not service.add(url.strip()):
        return "apprise does not understand this URL"
    if not service.notify(body=body or title, title=title, body_format=apprise.NotifyFormat.TEXT):
        return "it could not be reached, or refused the message"
    return ""


def _serve(index: int, url: str, notices: list[list[str]]) -> None:
    for title, body in notices:
        os.write(1, json.dumps([index, _send(url, title, body)]).encode() + b"\n")


def main() -> None:
    job = json.load(sys.stdin)
    signal.alarm(job["seconds"])  # It ends in time even if the server has died.
    os.nice(_NICENESS)
    logging.disable()
    for index, url in enumerate(job["urls"]):
        threading.Thread(target=_serve, args=(index, url, job["notices"])).start()


if __name__ == "__main__":
    main()
