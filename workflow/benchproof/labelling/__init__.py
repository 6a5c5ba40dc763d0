"""Rounds of answers for people to label, and the way from their labels back into a study."""
