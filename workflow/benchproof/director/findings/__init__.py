"""The audit in plain words."""
