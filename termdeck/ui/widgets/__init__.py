"""What views are built from, on urwid's `ListBox`, `Frame`, `Columns`, `Pile` and `Edit`.

`scrolling` has the boxes that scroll, `framed` puts one under a heading, and `list_view` is the
list with its preview. To give a list a preview, add the mode `preview` and say what to show:

    self.preview = ItemPreview(self, self._previewed)

    def _previewed(self) -> Previewed | None:
        return Previewed(key, title, lines=..., reading=Reading(...), session=...)

`lines` come from memory. A `Reading` is done by `loader` in a thread, and a `session` is drawn by
`live_screen`.

Four things scroll without these boxes, since each has rules of its own: a pane's scrollback, the
sidebar, a form and a text field.
"""
