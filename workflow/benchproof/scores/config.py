"""The config's `scores` section."""

from pydantic import Field

from benchproof.core.config import InputFile, Section, Share
from benchproof.core.results import MARGIN
from benchproof.sources.config import Columns, LogPaths


class ScoresConfig(Section):
    logs: LogPaths = Field(
        min_length=1,
        description="Tables of scores, or logs of graded answers. Those under `grid` or `director` are "
        "audited here too.",
    )
    labels: InputFile | None = Field(
        None, description="People's labels on some answers: `model`, `item` and `label`."
    )
    columns: Columns = Field(
        {}, description="A table's own names for ours, such as `{item: task_id, score: reward}`."
    )
    margin: Share = Field(
        MARGIN, description="The error in a score that would matter, as a share of its scale."
    )
