"""Know a code base again, wherever it is. Every call blocks."""
