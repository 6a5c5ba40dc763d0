"""Snakemake finds a plugin by its name on the path, so `benchproof run` puts this folder there."""
