"""Totals and notes in a table are not items."""

import pytest

from support.logs import read, said

RAGAS = "user_input,response,faithfulness\nWhy?,So.,1\nHow?,Thus.,0.5\nWho?,Me.,0\n"


@pytest.mark.parametrize(
    "footer",
    ["Total,,1.5", "Total,,1", ",Average,0.5", "**Mean**,,0.5", "```", "Source: our run,,", "3 rows"],
)
def test_a_footer_is_skipped_and_named(tmp_path, footer):
    data = read(tmp_path / "t.csv", RAGAS + footer)
    assert sorted(data.scored["score"]) == [0, 0.5, 1]
    assert "Skipped 1 row: a total or a note, and not an item (t.csv, row 5)" in said(data)


@pytest.mark.parametrize(
    "text",
    [
        "id,x,y\n1,1,0\n2,0,0\nAverage,0.5,0\n",
        "id;x;y\n1;1;0\n2;0;0\nMittelwert;0,5;0\n",
        "id,x,y\n1,1,0\n2,0,0\n平均值,0.5,0\n",
        "model,item,score\nx,1,1\nx,2,0\nx,Total,1\ny,1,0\ny,2,0\ny,Total,0\n",
        "model,item,score\nx,1,1\nx,2,0\ny,1,0\ny,2,0\nTotal,,1\n",
        "```csv\nmodel,item,score\nx,1,1\nx,2,0\ny,1,0\ny,2,0\n```\n",
    ],
)
def test_a_table_with_ids_may_have_totals_too(tmp_path, text):
    assert read(tmp_path / "t.csv", text).scored["score"].to_list() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    "text",
    [
        RAGAS + "Total?,Four.,0.5",
        RAGAS + "Total,4,0.5",
        RAGAS + "# Heading,So.,0.5",
        "item,score\nmax,1\nmin,0\nmean,0\nsum,1\n",
        "item,score\nmax,3\nmean,5\nmin,2\nsort,4\n",
        "model,item,score\nmean,1,0.5\nmean,2,0.3\ntotal,1,0.2\ntotal,2,0.7\n",
    ],
)
def test_an_item_or_a_model_may_be_called_like_a_total(tmp_path, text):
    assert read(tmp_path / "t.csv", text).scored.height == 4


def test_a_space_after_the_separator_is_no_part_of_a_name(tmp_path):
    assert read(tmp_path / "t.csv", RAGAS.replace(",", ", ")).runs["task"].to_list() == ["faithfulness"]
