"""What the agents' log readers share. Each reader is the `logs.py` in its agent's folder.

`base` has the protocol, and `formats` finds the readers. `jsonl` reads a growing file of JSON lines
from a cursor, `threads` joins subagents' files to their parent's, and `moving` carries a
conversation elsewhere. Other programs write these logs, so `fields` trusts no value's type.
"""
