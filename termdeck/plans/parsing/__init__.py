"""Read a markdown plan, with no model.

`plan.read_plan` goes from text (`source`) to markdown blocks (`blocks`) and a tree of sections
(`outline`). `dialects` finds the steps in it, `marks` their checks and gates, `narrative` their
context, and `order` what each waits for. `ticking` writes back, and changes only the boxes.
"""
