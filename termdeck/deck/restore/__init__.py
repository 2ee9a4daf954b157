"""What it takes to bring a session back after its processes are gone."""
