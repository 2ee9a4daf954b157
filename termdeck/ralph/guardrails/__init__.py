"""What ralph refuses, and what it asks about first."""
