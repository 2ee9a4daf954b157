"""Prompts on their way to an agent, and prompts not yet finished."""
