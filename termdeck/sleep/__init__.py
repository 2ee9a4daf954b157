"""End an idle agent's process to free its memory, and start it again when it is needed.

A sleeping session keeps its pane and its screen, has no program, and is `idle`. The kernel has the
moves (`deck/sleeping.py`) and holds back the user's input (`Sessions.enter`). The rest is here:

    obstacles   why an agent must stay awake          jobs      its background processes
    falling     the check, and the end of the process  waking    the start, and the held keys
    timer       `sleep.after_minutes`

To wake is to resume, as after a reboot. So whatever the new process must be told is put where a
resume looks, before the old one ends: its mode and model in the record (`agents/choices.py`), and
its environment in the keeper.
"""
