"""verdicts.csv: one of three verdicts per model, and the sentence that justifies it."""

import polars as pl

from benchproof.grid.inference.grid import Criteria, Grid

FOUND, INCONCLUSIVE = "boost found", "inconclusive"


def verdicts_table(grid: Grid, bounds: pl.DataFrame, criteria: Criteria) -> pl.DataFrame:
    first, second = grid.targets
    places = [f"the {first} prompts", f"the {second} prompts", f"the {first}-{second} prompt"]
    placed = bounds.with_columns(place=pl.col("term").replace_strict(grid.terms, places))
    rows = []
    for (model,), terms in placed.group_by("model", maintain_order=True):
        verdict, reason = _verdict(terms, criteria)
        rows.append({"model": model, "verdict": verdict, "sentence": f"{model}: {verdict}. {reason}"})
    return pl.DataFrame(rows).sort(pl.col("verdict") != FOUND, maintain_order=True)


def _verdict(terms: pl.DataFrame, criteria: Criteria) -> tuple[str, str]:
    confidence = f"{100 * (1 - criteria.alpha):g}%"
    if terms["found"].any():
        leads = [
            f"{term['lead']:.2f} points on {term['place']} ({confidence} interval {term['lead_low']:.2f} to "
            f"{term['lead_high']:.2f}, Holm-adjusted p = {term['p_adjusted']:.2g})"
            for term in terms.filter("found").to_dicts()
        ]
        return FOUND, f"Against the other models, and beyond its usual level, it gains {listed(leads)}."

    tested = terms.filter(pl.col("lead_high").is_not_null())
    limits = listed([f"{high:.2f} on {place}" for high, place in tested.select("lead_high", "place").rows()])
    if terms["ruled_out"].all():
        reason = f"Its gain over the other models, in points, is at most {limits} ({confidence} intervals)."
        return f"boost above {criteria.rule_out_boost:g} ruled out", reason

    reasons = []
    if not tested.is_empty():
        reasons.append(
            f"No boost shows, but its gain over the other models, in points, could be up to {limits} "
            f"({confidence} intervals)."
        )
    cramped = tested.filter(pl.col("headroom") < criteria.rule_out_boost)["place"].to_list()
    if cramped:
        reasons.append(
            f"The scale leaves no room for a boost of {criteria.rule_out_boost:g} on {listed(cramped)}."
        )
    for (note,), untested in terms.drop_nulls("note").group_by("note", maintain_order=True):
        reasons.append(f"There is no test for {listed(untested['place'].to_list())}: {note}.")
    return INCONCLUSIVE, " ".join(reasons)


def listed(phrases: list[str]) -> str:
    return " and ".join([", ".join(phrases[:-1]), phrases[-1]]) if len(phrases) > 1 else "".join(phrases)
