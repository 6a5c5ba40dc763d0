"""The one error whose message is written for the user."""


class StudyError(Exception):
    """Something the user can put right. Shown without a traceback, so it says where, why and what to do."""
