"""An author and a critic agent turn a goal into a plan."""
