"""The transcripts, as the server keeps and uses them."""
