"""What it takes to bring a session back after its processes are gone.

While a program runs, this notes its shell's folder, whether its conversation has had a turn, and
whether the user told it to quit. Afterwards it gives the conversation and the environment to use.
"""
