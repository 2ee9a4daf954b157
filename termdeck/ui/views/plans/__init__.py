"""Plans on the screen.

There are three levels, and Esc goes up one: `runs` lists runs and drafts, `run` shows one run's
steps with their evidence, and `worker` shows one step's output. `start` has the forms.
"""
