"""The tree, the finder, the viewer and the search."""
