"""Scorers for the checks that need language."""
