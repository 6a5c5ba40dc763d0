"""The errors that are not bugs."""

from enum import IntEnum


class Exit(IntEnum):
    COMPLETE = 0
    FAULT = 1
    BAD_INPUT = 2
    INCOMPLETE = 3


class StudyError(Exception):
    """Something the user can put right. Shown without a traceback, so it says where, why and what to do."""


class IncompleteError(StudyError):
    """The config may be right, but calls cannot be made now: the same command can finish the study later."""


class CutOffError(StudyError):
    """A file ends before its format says that it should, as when its run was killed or its copy broke off."""


class UnreadableError(Exception):
    """A reply is not what was asked for. `status` names the cause in the tables."""

    def __init__(self, status: str, detail: str = "") -> None:
        super().__init__(detail or status)
        self.status, self.detail = status, detail
