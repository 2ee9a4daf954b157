"""Views of another machine: its server draws them, and this one shows them.

Files, git, checkpoints, transcripts and runs are read from a disk, so their views run where that
disk is. A visit does one action there, as a `Guest`: a client with no terminal, sidebar or panes.

    rule       which actions become a visit
    visit      this end: makes the call, and follows what the guest does to views and the focus
    guest_view the view that shows the guest's rows here, and passes on keys
    panel_item stands in a sidebar's panel for what is there
    messages   what the two ends say
    guests     the far end of `machine visit`. A guest outlives a short drop of the link
    stay       gives one guest its input, and says when to draw
    guest      the client itself
    sheets     draws its views as rows for a `ScreenSender`

A guest has two layers, as any client has: the views over everything, and one inside its pane.
"""
