"""Summarise a long conversation. In a thread, so much parsing would slow every key's echo."""

import os
import pickle
import sys

from termdeck.agents.logs.base import Summary
from termdeck.agents.logs.formats import log_format

_NICENESS = 10


def main() -> None:
    os.nice(_NICENESS)
    name, conversation, env = pickle.load(sys.stdin.buffer)
    pickle.dump(log_format(name).summary(conversation, env, Summary()), sys.stdout.buffer)


if __name__ == "__main__":
    main()
