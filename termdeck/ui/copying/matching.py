"""A process that matches regular expressions, since Python cannot stop one that runs away.

Each line in is a pattern, whether to ignore case, and some texts, as JSON. Each line out is the
spans of each text's matches, or else a string that says what is wrong with the pattern.
"""

import json
import re
import signal
import sys
import warnings

CPU_SECONDS = 1
"""The limit for one request. The timer's signal ends the process, even if the server has gone."""


def _answer(pattern: str, ignore_case: bool, texts: list[str]) -> object:
    try:
        compiled = re.compile(pattern, re.IGNORECASE if ignore_case else 0)
    except re.error as error:
        return error.msg
    except (OverflowError, RecursionError, ValueError) as error:
        return str(error)
    return [[found.span() for found in compiled.finditer(text)] for text in texts]


def main() -> None:
    warnings.simplefilter("ignore")
    for request in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        print(json.dumps(_answer(*json.loads(request))), flush=True)


if __name__ == "__main__":
    main()
