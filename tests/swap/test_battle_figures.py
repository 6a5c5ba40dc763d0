"""The figures of battles."""

import numpy as np
import polars as pl
import pytest

from benchproof.report.figures import Figures
from benchproof.runtime.config import FigureStyle
from benchproof.swap.battles.figures import plot_battles
from swap.arena import audit, board, simulate, verdict


@pytest.mark.slow
def test_the_figures_hold_their_tables_numbers_and_say_what_they_leave_out(tmp_path):
    battles, labels = simulate(
        np.random.default_rng(9), np.linspace(1, -1, 90), 3000, 1, longer=2, labelled=0.5
    )
    result = audit(battles, labels)
    plot_battles(result.tables, Figures(tmp_path, FigureStyle().model_dump()))
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {"leaderboard", "preferences", "agreement"}
    assert "rows of its table" in (tmp_path / "captions.json").read_text()
    drawn = pl.read_csv(tmp_path / "leaderboard.csv").filter(method="controlled")
    expected = {model: row["win_rate"] for model, row in board(result, "controlled").items()}
    assert dict(drawn["model", "win_rate"].rows()) == pytest.approx(expected)
    longer = verdict(result, "longer")
    point = pl.read_csv(tmp_path / f"{longer.evidence[0]}.csv").row(0, named=True)
    assert point["excess"] == pytest.approx(longer.estimate.value)
    for rate in (f"{point[name]:.1%}" for name in ("win_rate", "label_win_rate")):
        assert rate in longer.sentence
        assert f" {rate}" in (tmp_path / "preferences.svg").read_text()


@pytest.mark.slow
def test_nine_judges_are_all_drawn_and_their_panel_gives_the_leaderboard(tmp_path):
    battles, labels = simulate(
        np.random.default_rng(9), np.linspace(1, -1, 4), 300, 1, first=1, labelled=0.5, both=True
    )
    judges = [f"judge {number}" for number in range(9)]
    result = audit(pl.concat(battles.with_columns(judge=pl.lit(name)) for name in judges), labels)
    plot_battles(result.tables, Figures(tmp_path, FigureStyle(width_in=3.3).model_dump()))
    assert "rows of its table" not in (tmp_path / "captions.json").read_text()
    drawn = {file.stem: pl.read_csv(file) for file in tmp_path.glob("*.csv")}
    assert {("panel", "fitted"), ("panel", "labelled")} <= set(drawn["leaderboard"]["judge", "method"].rows())
    assert set(drawn["leaderboard"]["judge"]) == {"panel"}
    assert set(drawn["by_judge"]["judge"]) == {"panel", *judges}
    assert drawn["agreement"]["judge"].to_list() == judges * 2
    first = battles.select(
        pl.when(shown_first="a").then("score_a").otherwise(1 - pl.col("score_a")).mean()
    ).item()
    assert drawn["agreement"]["share"][-1] == pytest.approx(first)
    assert drawn["agreement"]["ci_low"][-1] < first < drawn["agreement"]["ci_high"][-1]
