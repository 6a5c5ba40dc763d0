"""Audits that tell whether an LLM evaluation can be trusted."""

__version__ = "0.1.0"
