usage:
  mandatory-flags:
    desc: >-
      No flag is needed. Install the benchproof package beside Snakemake first, since the rules import it:
      see docs/install.md.
    flags:
  software-stack-deployment:
    # The rules import benchproof, and every step runs on Snakemake's own Python.
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
