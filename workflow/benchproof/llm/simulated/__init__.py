"""Simulated models for the control studies: free, offline, and with known faults."""
