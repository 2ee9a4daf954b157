"""ralph at a terminal: what it prints, and how it asks.

`text_output` and `json_output` are the two reporters, and `keyboard` is the user. In a pane,
`inbox` puts each question in termdeck's inbox too, and the first answer wins.
"""
