"""An author and a critic agent turn a goal into a plan.

`rounds` is their exchange, and knows nothing of the server. `drafts` runs it there, and
`draft_files` keeps every version on disk.
"""
