"""Audits that tell whether an LLM evaluation can be trusted."""
