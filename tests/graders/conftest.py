from llm.conftest import connect

__all__ = ["connect"]
