"""`--logger benchproof`: Snakemake's events as lines of JSON, in the file that BENCHPROOF_EVENTS names."""

import json
import os
from logging import LogRecord
from pathlib import Path

from snakemake_interface_logger_plugins.base import LogHandlerBase

FIELDS = ("event", "rule_name", "done", "total", "exception")


class LogHandler(LogHandlerBase):
    writes_to_stream = writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True  # So `--quiet` hides no event.

    def emit(self, record: LogRecord) -> None:
        event = {name: getattr(record, name) for name in FIELDS if hasattr(record, name)}
        if "exception" in event:
            event |= {"exception": str(event["exception"]), "message": record.getMessage()}
        if "event" in event:
            with Path(os.environ["BENCHPROOF_EVENTS"]).open("a", encoding="utf-8") as file:
                file.write(json.dumps(event) + "\n")
