"""What the git view shows and does. Every call blocks.

git runs with fixed settings, so that its output can be parsed whatever the user's are.
"""
