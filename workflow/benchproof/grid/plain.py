"""A grid with no famous prompt: its drawings are judged, and its models ranked."""

from collections.abc import Sequence

from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.core.wording import counted, decimal
from benchproof.grid.drawings.faults import failure_tables
from benchproof.grid.drawings.findings import add_failures
from benchproof.grid.drawings.table import Drawings
from benchproof.grid.ranking import add_ranking


def analyse(tables: Tables, data: Data, targets: dict[str, str], unused: Sequence[str] = ()) -> Result:
    """`unused` has sentences that name the user's files that were left out."""
    drawings = Drawings.of(tables["scores"], targets)
    result = Result("grid", "Grid: which model draws best?", tables=failure_tables(drawings))
    add_ranking(result, data, "prompts")
    add_failures(result, result.tables)
    if not result.answers:
        result.answers += [
            f"{model} scores {decimal(score)} ({decimal(low)} to {decimal(high)}), and there is no other "
            "model to rank it against."
            for model, score, low, high in result.tables["leaderboard"]
            .select("model", "score", "ci_low", "ci_high")
            .drop_nulls()
            .tail(1)
            .rows()
        ]
    result.headlines += unused
    models, prompts = (drawings.rows[name].n_unique() for name in ("model", "prompt"))
    result.methods.append(
        f"{counted(len(drawings.rows), 'drawing')} of {counted(prompts, 'prompt')} by "
        f"{counted(models, 'model')} were compared prompt by prompt."
    )
    return result
