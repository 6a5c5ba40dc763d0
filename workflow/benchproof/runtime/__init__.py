"""What joins Snakemake's rules to the package's functions."""
