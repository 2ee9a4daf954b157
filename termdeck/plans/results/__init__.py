"""What a run leaves in its repository.

`merging` lands a run's branch. `removal` clears a run away, after `unsaved_work` has found what
that would lose.
"""
