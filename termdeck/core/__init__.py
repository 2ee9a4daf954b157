"""What every process shares: plain data types, paths, the wire format."""
