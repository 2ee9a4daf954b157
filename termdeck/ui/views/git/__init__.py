"""The git view and its pages."""
