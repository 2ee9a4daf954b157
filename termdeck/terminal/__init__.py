"""Bytes to cells on pyte, and keys to bytes."""
