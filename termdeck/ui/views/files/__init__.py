"""A workspace's files: the tree, the finder, the search and the viewer.

The first three open a file in the viewer. `references` does so for a `path:line` in a pane.
"""
