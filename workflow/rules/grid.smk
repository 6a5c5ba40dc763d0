"""Needs the config's grid section; gives grid/scores.csv."""

GRID = STUDY.grid
SCORES = f"{RESULTS}/grid/scores.csv"
