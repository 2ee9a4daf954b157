"""What the git view shows and does. Every call blocks."""
