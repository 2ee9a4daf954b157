"""Peewee models and their migrations."""
