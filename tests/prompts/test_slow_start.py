"""An agent that is starved of CPU is slow to show that its turn has begun."""

from tests.harness.agents import install_fake, start_agent
from tests.prompts.conversing import ask

# As OpenCode does at its first prompt, it takes its box away, and is idle when that comes back.
STARVED = r"""
class Agent(Agent):
    def turn(self, prompt):
        os.write(1, b"\x1b[2J")
        time.sleep(3)
        self.log("user", prompt)
        time.sleep(1.5)
        self.draw()
        time.sleep(5)
        self.follow(prompt)

main()
"""


def test_a_reply_is_awaited_though_the_box_was_gone_as_the_prompt_was_taken(termdeck):
    program = install_fake(termdeck)
    program.write_text(program.read_text().rpartition("if __name__")[0] + STARVED)
    assert ask(termdeck, start_agent(termdeck, "fake"), "SAY: at last") == "at last"
