"""verdicts.csv: one of three verdicts per model, and the sentence that justifies it."""

import polars as pl

from benchproof.core.wording import listed
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.terms import FOUND, INCONCLUSIVE, places
from benchproof.report.wording import p_equals

BLIND_SPOTS = (
    "Models are compared with each other, so this design cannot see a boost that all of them share, "
    "or training on SVG at large. A boost is a higher score: it does not prove training on the prompt."
)


def verdicts_table(grid: Grid, bounds: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    words = places(dict(zip(grid.factors, grid.targets, strict=True)))
    placed = bounds.with_columns(place=pl.col("term").replace_strict(words))
    rows = []
    for (model,), terms in placed.group_by("model", maintain_order=True):
        verdict, reasons = _verdict(terms, settings)
        sentence = " ".join([f"{model}: {verdict}.", *reasons])
        rows.append({"model": model, "verdict": verdict, "sentence": sentence, "blind_spots": BLIND_SPOTS})
    return pl.DataFrame(rows).sort(pl.col("verdict") != FOUND, maintain_order=True)


def _verdict(terms: pl.DataFrame, settings: Settings) -> tuple[str, list[str]]:
    confidence = f"{100 * (1 - settings.alpha):g}%"
    if terms["found"].any():
        leads = [
            f"{term['lead']:.2f} points on {term['place']} ({confidence} interval {term['lead_low']:.2f} to "
            f"{term['lead_high']:.2f}, Holm-adjusted {p_equals(term['p_adjusted'])})"
            for term in terms.filter("found").to_dicts()
        ]
        return FOUND, [f"Against the other models, and beyond its usual level, it gains {listed(leads)}."]

    tested = terms.drop_nulls("lead_high")
    if tested.is_empty():
        return INCONCLUSIVE, _caveats(terms)
    limits = listed([f"{high:.2f} on {place}" for high, place in tested.select("lead_high", "place").rows()])
    limits += f" (upper ends of {confidence} intervals)"
    if terms["ruled_out"].all():
        verdict = f"boost above {settings.rule_out_boost:g} ruled out"
        reasons = [f"Its gain over the other models, in points, is at most {limits}."]
    else:
        verdict = INCONCLUSIVE
        reasons = [f"No boost is established, but its gain, in points, could be up to {limits}."]
    return verdict, [*reasons, *_caveats(terms)]


def _caveats(terms: pl.DataFrame) -> list[str]:
    caveats = []
    cramped = terms.filter(pl.col("ceiling_warning") | (pl.col("lead_high") >= pl.col("headroom")))
    if hidden := cramped["place"].to_list():
        caveats.append(f"The top of the scale could hide a boost on {listed(hidden)}.")
    for (note,), untested in terms.drop_nulls("note").group_by("note", maintain_order=True):
        caveats.append(f"There is no test for {listed(untested['place'].to_list())}: {note}.")
    return caveats
