"""Reading and searching transcripts."""
