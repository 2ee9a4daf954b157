"""The usage page: the accounts' windows, what was spent, and what each session consumes."""
