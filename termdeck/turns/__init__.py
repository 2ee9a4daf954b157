"""What is recorded as turns pass: checkpoints, transcripts and usage."""
