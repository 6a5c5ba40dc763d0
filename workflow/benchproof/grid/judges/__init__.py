"""Checks on the judges: agreement, ceiling, own-family preference, mirror images and known answers."""
