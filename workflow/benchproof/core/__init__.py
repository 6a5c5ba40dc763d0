"""The words that every other package shares."""
