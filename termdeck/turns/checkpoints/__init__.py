"""Take checkpoints around the turns of live sessions.

`service` decides which sessions get checkpoints, and gives each of those a `follower`. A follower
puts its work in `jobs`, which runs it off the loop and in order. `first_scan` holds an agent's
first prompt until its workspace has been scanned. `listings` keeps the latest ones for drawing.
"""
