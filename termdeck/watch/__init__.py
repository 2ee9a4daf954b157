"""Follow each running program: its state, its turns, its requests and its conversation."""
