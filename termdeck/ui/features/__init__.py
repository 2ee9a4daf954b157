"""What the deck can do. Each module has a `FEATURE`; see `termdeck.ui.feature`."""
