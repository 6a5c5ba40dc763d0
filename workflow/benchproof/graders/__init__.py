"""Graders: each takes an answer and a check, and gives a grade."""
