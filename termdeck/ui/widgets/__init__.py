"""What views are built from, on urwid's `ListBox`, `Frame`, `Columns`, `Pile` and `Edit`.

`scrolling` has the boxes that scroll, `framed` puts one under a heading, and `list_view` is the
list with an optional preview. To give a list a preview, set one attribute:

    self.preview = TextPreview(client, self._lines_about_the_selected_item)
"""
