"""The screen: panes, sidebar panels, views, dialogs and themes."""
