"""Signals, answers, policy and notifications."""
