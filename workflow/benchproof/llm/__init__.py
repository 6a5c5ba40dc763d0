"""Asking models: one client for every provider, with a store so that nothing is paid for twice."""
