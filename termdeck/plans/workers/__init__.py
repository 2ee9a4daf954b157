"""Run one worker, reviewer or check on a pty, and find out how it ended.

`worker.run_worker` starts it in a `lane`, and watches three things until it ends: its report
(`reporting`, `interactive`), its `requests`, and its limits (`watchdog`). `policy` turns the
user's rules into the rights that it starts with.
"""
