"""A grid with no famous prompt: its drawings are judged, and its models ranked."""

from collections import Counter
from collections.abc import Sequence

from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.core.wording import counted, tallied
from benchproof.grid.drawings.failures import add_failures
from benchproof.grid.drawings.table import DrawingTable
from benchproof.grid.ranking import add_ranking


def analyse(tables: Tables, data: Data, targets: dict[str, str], unused: Sequence[str] = ()) -> Result:
    """`unused` has sentences that name the user's files that were left out."""
    drawings = DrawingTable.of(tables["scores"], targets)
    result = Result("grid", "Grid: which model draws best?")
    add_ranking(result, data, "prompts")
    add_failures(result, drawings)
    if not drawings.rows["score"].count():
        causes = tallied(Counter(drawings.rows["status"]))
        result.answers, result.rankings = [f"No drawing has a score ({causes}), so no model is ranked."], []
    result.headlines += unused
    models, prompts = (drawings.rows[name].n_unique() for name in ("model", "prompt"))
    result.methods.append(
        f"{counted(len(drawings.rows), 'drawing')} of {counted(prompts, 'prompt')} by "
        f"{counted(models, 'model')} were compared prompt by prompt."
    )
    return result
