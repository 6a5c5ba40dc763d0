"""The typed config, validated when the Snakefile loads."""
