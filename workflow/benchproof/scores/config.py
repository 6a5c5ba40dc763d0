"""The config's `scores` section."""

from pydantic import Field

from benchproof.core.config import Section, Share
from benchproof.sources.config import LogPaths

MARGIN = 0.05


class ScoresConfig(Section):
    logs: LogPaths = Field(
        min_length=1,
        description="Files or folders of graded answers. Those under `grid` or `director` are "
        "audited here too.",
    )
    margin: Share = Field(
        MARGIN, description="The error in a score that would matter, as a share of its scale."
    )
