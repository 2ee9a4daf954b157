"""A workspace's files: list, read, search and change them. Every call blocks.

A path from the user goes through `names`, which keeps it inside the workspace. Nothing here
overwrites a file, and deleting moves it to the `trash`.
"""
