"""One file that holds a whole study, and its replay."""
