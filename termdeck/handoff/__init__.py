"""Move one agent's work to another, in the same folder.

The first agent may be out of quota, so no model is asked. The path of a handoff:

    permissions  Chooses a mode for the new agent that is no wider than the first one's.
    gathering    Reads the transcripts, the checkpoints and git, back through earlier handoffs.
    brief        Makes the new agent's first prompt of that, within a size.
    copies       Puts the whole transcript where the new agent can read it.
    Handoffs     Starts the new agent. Only once that is ready does it stop the first, and move the
                 queue, so a start that fails changes nothing.
    Fallbacks    Does all this unasked when an agent meets a usage limit.

The new session's record says whose work it has, so the next server finishes a handoff that is under
way, and the two transcripts link to each other. A run needs none of this, since each attempt starts
from its plan: see `plans/driver/stand_ins.py`.
"""
