"""Read a plan, with no model.

`plan.read_plan` goes from text (`source`) to markdown blocks (`blocks`) and a tree of sections
(`outline`), where `wording` tells work from notes, file lists and criteria. `dialects` finds the
steps in it, with `outlined` and `kiro`, and `doubt` refuses what may be no plan. `steps` reads each
one: `marks` has its checks and gate, and `narrative` its context and `criteria`. `cursor` and `prd`
read steps that are kept as data (`records`). `order` works out what each step waits for. `ticking`
writes back, and changes only what says that a step is done.
"""
