"""Every drawing of one model in the grid's rows and columns, with its score under it."""

import gc
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

import polars as pl
from PIL import Image, ImageDraw, ImageOps

from benchproof.core.records import slug
from benchproof.core.wording import decimal
from benchproof.grid.drawings.table import DRAWING, LEVELS
from benchproof.report.figures import GREY, VERMILION, Figures, depth

# In lines of text, so that a score always fits under its picture, and a sheet on a page.
SMALLEST_PICTURE, LARGEST_PICTURE, NARROWEST_TITLE = 1.85, 6, 2.8
SCORE_HEIGHT, TITLE_HEIGHT = 1.0, 0.8
TALLEST_SHEET = 52
SMALL = 0.83  # the size of "small" text
DPI = 300
MARGIN, FRAME = 4, 2  # in pixels
DECODING_THREADS = 2


class Layout(NamedTuple):
    across: int  # pictures to a line
    tile: int  # the pixels on the side of each
    title_height: float  # in inches


class Page(NamedTuple):
    name: str
    heading: str
    rows: pl.DataFrame


def draw_contact_sheets(figures: Figures, drawings: pl.DataFrame, folder: Path) -> None:
    """`drawings` is drawings.csv with `is_target`; its pictures are relative to `folder`."""
    if drawings["picture"].is_null().all():
        return
    placed, layout = _place(figures, drawings)
    pages = [*_pages(figures, placed)]
    with ThreadPoolExecutor(DECODING_THREADS) as pool:
        tile = partial(_tile, folder, layout.tile)
        decoding = (pool.map(tile, page.rows["picture"], page.rows["is_target"]) for page in pages)
        # Taken in pairs, so that the next page's pictures are decoded while this one is saved.
        for page, (tiles, _) in zip(pages, pairwise(chain(decoding, [iter(())])), strict=True):
            _draw_page(figures, *page, layout, tiles)
            gc.collect()  # A figure refers to itself, so its pixels would stay until the collector next ran.


def _pages(figures: Figures, placed: pl.DataFrame) -> Iterator[Page]:
    for own in placed.filter(pl.col("picture").count().over("model") > 0).partition_by("model"):
        model, pages = own["model"][0], own.sort("page", maintain_order=True).partition_by("page")
        for number, rows in enumerate(pages, 1):
            name, heading = f"sheet_{slug(model)}", figures.label(model, 0.8)
            if len(pages) > 1:
                name, heading = f"{name}-{number}", f"{heading} ({number} of {len(pages)})"
            yield Page(name, heading, rows)


def _place(figures: Figures, drawings: pl.DataFrame) -> tuple[pl.DataFrame, Layout]:
    """Give each drawing a page, a line and a column, the same for every model.

    Columns that do not fit go on in a further band of rows. The target's further samples come last.
    """
    rows, columns = (drawings[level].unique(maintain_order=True) for level in LEVELS)
    drawings = drawings.with_columns(nth=pl.int_range(pl.len()).over("model", *LEVELS))
    samples = (drawings.filter(~pl.col("is_target")).select(pl.max("nth")).item() or 0) + 1
    most = max(1, int(figures.width / figures.lines(SMALLEST_PICTURE)))
    most_cells = max(1, int(figures.width / figures.lines(NARROWEST_TITLE)))
    abreast = ceil(len(columns) / ceil(len(columns) / most_cells))  # cells
    deep = ceil(samples / (most // abreast))  # lines to a cell
    span = ceil(samples / deep)
    across = max(abreast * span, min(most, ceil(figures.width / figures.lines(LARGEST_PICTURE))))

    row, column = (
        pl.col(level).cast(pl.Enum(names)).to_physical().cast(pl.Int64)
        for level, names in zip(LEVELS, (rows, columns), strict=True)
    )
    nth, further, is_further = pl.col("nth"), pl.col("nth") - samples, pl.col("nth") >= samples
    in_grid = (column // abreast * len(rows) + row) * deep + nth // span
    after_grid = ceil(len(columns) / abreast) * len(rows) * deep + further // across
    titles = {
        levels: figures.pair(levels, span / across / SMALL)
        for levels in drawings.select(LEVELS).unique().iter_rows()
    }
    title_height = figures.lines(TITLE_HEIGHT * depth([*titles.values()]))
    layout = Layout(across, round(DPI * figures.width / across), title_height)
    pitch = figures.width / across + layout.title_height + figures.lines(SCORE_HEIGHT)
    fit = max(1, int(figures.lines(TALLEST_SHEET) / pitch))
    lines = fit // deep * deep or fit  # A row of the grid stays on one page, if it can.
    placed = drawings.with_columns(
        line=pl.when(is_further).then(after_grid).otherwise(in_grid),
        column=pl.when(is_further).then(further % across).otherwise(column % abreast * span + nth % span),
        title=pl.Series([titles[levels] for levels in drawings.select(LEVELS).iter_rows()]),
    ).with_columns(
        page=pl.col("line") // lines,
        line=pl.col("line") % lines,
        title=pl.when((nth == 0) | (further == 0)).then("title"),
    )
    return placed, layout


def _draw_page(
    figures: Figures,
    name: str,
    heading: str,
    page: pl.DataFrame,
    layout: Layout,
    tiles: Iterator[Image.Image],
) -> None:
    side = layout.tile
    above, below = (round(DPI * gap) for gap in (layout.title_height, figures.lines(SCORE_HEIGHT)))
    pitch = above + side + below
    # One image for the whole page, since an axes for each drawing is slow to lay out.
    # Without an alpha channel, matplotlib would add one in 64-bit floats.
    mosaic = Image.new("RGBA", (side * layout.across, pitch * (max(page["line"]) + 1)), "white")
    caption = f"Drawings by {' '.join(heading.split())}, above their scores. The famous prompt is framed."
    data = page.select(*DRAWING, "status", "score")
    mosaic_height = figures.width * mosaic.height / mosaic.width
    height = mosaic_height * 1.02 + figures.lines(2 + heading.count("\n"))
    with figures.draw(name, caption, data, height) as figure:
        # Automatic layout would resample the mosaic once more.
        figure.set_layout_engine(None)
        axes = figure.add_axes((0.005, 0, 0.99, mosaic_height / height))
        axes.set_axis_off()
        axes.set_title(heading, loc="left")
        for row, tile in zip(page.iter_rows(named=True), tiles, strict=True):
            x, y = row["column"] * side, row["line"] * pitch + above
            mosaic.paste(tile, (x, y))
            if row["title"]:
                axes.text(x + MARGIN, y, row["title"], va="bottom", size="small")
            score = decimal(row["score"])
            axes.text(x + side / 2, y + side, score, ha="center", va="top", size="small")
        axes.imshow(mosaic, interpolation="none")


def _tile(folder: Path, side: int, picture: str | None, is_target: bool) -> Image.Image:
    """The picture in a frame, or a crossed frame for a drawing that has none."""
    tile = Image.new("RGB", (side, side), "white")
    near, far, pen = MARGIN, side - MARGIN, ImageDraw.Draw(tile)
    if picture:
        with Image.open(folder / picture) as image:
            # Reducing by a whole factor first is far quicker than resampling every pixel.
            reduced = image.convert("RGB").reduce(max(max(image.size) // (2 * side), 1))
        small = ImageOps.pad(reduced, (far - near,) * 2, Image.Resampling.BOX, color="white")
        tile.paste(small, (near, near))
    else:
        pen.line([(near, near), (far, far), (far, near), (near, far)], GREY)
    colour, width = (VERMILION, MARGIN) if is_target else ("lightgrey", FRAME)
    pen.rectangle((near - width, near - width, far + width - 1, far + width - 1), outline=colour, width=width)
    return tile
