"""Where a run works: on a branch of its own (`branch`), or in the user's folder (`in_place`).

The driver knows only the protocol `site.Site`, which both fulfil.
"""
