"""Read a markdown plan, with no model.

`plan.py` has `read_plan`, `parse_plan` and `goal_plan`; `ticking.py` has `tick`.
"""
