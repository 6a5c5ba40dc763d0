"""From a grader's entry in a config to the grader."""

from functools import partial
from typing import cast

from benchproof.graders.chat import chat_grader
from benchproof.graders.config import GraderSpec, PythonFunction
from benchproof.graders.plain import PLAIN
from benchproof.graders.protocol import Grader, on_replies
from benchproof.graders.python import Grades, python_grades
from benchproof.llm.calls import Model
from benchproof.llm.client import Client


class Graders:
    """One job's graders. What Python graders decided goes into its receipts, and so into the archive."""

    def __init__(self, client: Client, by_python: dict[str, Grades] | None = None) -> None:
        self._client, self.by_python = client, {} if by_python is None else by_python

    def of(self, spec: GraderSpec, stage: str = "grader") -> Grader:
        """`stage` names a chat model's calls in the plan and the costs."""
        if isinstance(spec, str):
            return PLAIN[spec]
        if "python" not in spec:
            return chat_grader(cast(Model, spec), stage, self._client)
        function = PythonFunction(**spec)
        used = self.by_python.setdefault(function.label, {})
        return on_replies(partial(python_grades, function, self._client.run.store, used))
