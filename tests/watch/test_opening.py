"""An agent that is told to resume may offer a blank conversation while it loads the real one."""

PROFILE = r"""
[agents.slow]
program = "@PROGRAM"
resume = ["--session", "{conversation}"]
conversation_title = '^loaded (?P<name>.+)'
box.pattern = '^---\n>(?P<draft>.*)\n---$'
box.margin = ' '
box.placeholder = 'Ask anything'
"""
PROGRAM = r"""#!/bin/sh
stty -echo; echo loading; read line
printf -- '---\n> Ask anything\n---\033[A\033[3G'; read line
printf '\033]0;loaded shop\007\033[2J\033[H---\n> \n---\033[A\033[3G'; read line
"""


def test_a_start_so_slow_that_it_was_unknown_still_waits_for_its_conversation(termdeck, tmp_path):
    program = tmp_path / "slow"
    program.write_text(PROGRAM)
    program.chmod(0o755)
    termdeck.configure(PROFILE.replace("@PROGRAM", str(program)))
    session = termdeck.new("--session", "one", agent="slow")
    termdeck.await_state(session, "unknown")

    termdeck.call("send", session=session, text="\n")
    termdeck.see(session, "Ask anything")
    termdeck.run("wait", session, "--state", "idle", "--timeout", "1", status=124)

    termdeck.call("send", session=session, text="\n")
    termdeck.await_state(session, "idle")
