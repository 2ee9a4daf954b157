"""Full-screen views and dialogs.

Most extend one of four bases: `rows.RowsView` for a list that reloads itself, `page.Page` for text,
`dialog.DialogBox` for a box over the screen, and `form.Form` for labelled inputs.
"""
