"""Whether the items of a second run were picked by how the first one fared."""

import polars as pl

ALPHA = 0.001


def are_failures(is_picked: pl.Series, has_failed: pl.Series) -> bool:
    """Whether all the picked items had failed, and are too many for that to be luck."""
    share = int(has_failed.sum()) / len(has_failed)
    return has_failed.filter(is_picked).all() and share ** int(is_picked.sum()) < ALPHA
