"""Hands each call to the simulated model for its stage."""

import json
import threading

from benchproof.core.errors import StudyError
from benchproof.llm.backends import Backend
from benchproof.llm.calls import Call, Reply
from benchproof.llm.simulated import painter, pairwise, speller, viewer

WRITERS = {"grid_draw": painter.paint, "grid_answer": speller.count_letters, "swap_judge": pairwise.reply}
# Python runs one thread at a time anyway, and sixty half-read pictures would only fill the memory.
_one_at_a_time = threading.Lock()


class Simulated(Backend):
    def ask(self, call: Call) -> Reply:
        with _one_at_a_time:
            text = _text(call, seed=int(call.key[:12], 16))
        usage = {"prompt_tokens": len(call.prompt) // 4, "completion_tokens": len(text) // 4}
        reply = Reply(
            "ok", text, usage=usage, cost_usd=0, served_model=call.model_id, served_provider="simulated"
        )
        self.store.put(call, reply, self.run.study)
        return reply


def _text(call: Call, seed: int) -> str:
    if write := WRITERS.get(call.stage):
        return write(call.model_id, call.prompt, seed)
    if call.stage.startswith("grid_") and call.schema:
        keys, picture = list(call.schema["properties"]), call.images[0]
        if "facing" in keys:
            return json.dumps(dict(zip(keys, viewer.describe(picture), strict=True)))
        defects, ratings = zip(*viewer.rate(call.model_id, call.prompt, picture, seed), strict=True)
        return json.dumps(dict(zip(keys, [*defects, *ratings], strict=True)))
    raise StudyError(
        f"{call.model['model']} cannot do the stage {call.stage}. "
        "Simulated models only draw, rate and describe the grid's pictures, count letters, and judge pairs."
    )
