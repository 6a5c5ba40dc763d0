"""Whether this job's outputs rest on simulated data, so that every writer can say so.

It is set for an audit with a simulated model, and by reading a table that carries the mark.
"""

from contextvars import ContextVar

SIMULATED: ContextVar[bool] = ContextVar("simulated", default=False)
