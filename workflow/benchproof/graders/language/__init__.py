"""Graders of what an English text says or avoids, from trigger words to an entailment model."""
