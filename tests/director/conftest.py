from llm.conftest import connect, snakemake

__all__ = ["connect", "snakemake"]
