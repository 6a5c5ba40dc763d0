"""What a job notes of each call that it used: enough for costs and warnings, without the store."""

from typing import Any

from benchproof.core.text import shortened, whole_characters
from benchproof.llm.bills import Bill, Size
from benchproof.llm.calls import Call, Reply

EXCERPT_LENGTH = 1500

Receipt = dict[str, Any]


def receipt(call: Call, reply: Reply) -> Receipt:
    price = call.model.get("price")
    texts = [call.prompt, *(said["content"] for said in call.earlier_messages)]
    entry: Receipt = {
        "key": call.key,
        "stage": call.stage,
        "model": call.model["label"],
        "status": reply.status,
        "detail": reply.detail,
        "tokens": reply.tokens,
        "cost_usd": reply.cost_at(price),
        "served_model": whole_characters(reply.served_model),
        "served_provider": whole_characters(reply.served_provider),
        "words": sum(len(text.split()) for text in texts),
    }
    if price:
        entry["price"] = price
    if reply.is_gap:
        return entry | {"cure": reply.cure}
    if reply.left_out:
        entry["left_out"] = reply.left_out
    if entry["cost_usd"] is None and price and call.provider != "manual":
        entry["size"] = Bill.of(reply, Size.of(call.identity["request"])).size
    if reply.status != "ok":
        entry |= unusable(call, reply, reply.status, reply.detail)
    cap = call.settings.get("max_tokens")
    if cap and reply.status == "cut_off" and call.is_default("max_tokens"):
        entry |= {"default_cap": cap, "thought": _thought(reply)}
    return entry


def unusable(call: Call, reply: Reply, status: str, detail: str) -> Receipt:
    why = detail or (f"The finish reason was {reply.finish}." if reply.finish else "")
    texts = {"prompt": shortened(call.prompt, EXCERPT_LENGTH), "reply": shortened(reply.text, EXCERPT_LENGTH)}
    return {"failure": {"status": status, "why": why, **texts}}


def _thought(reply: Reply) -> bool:
    match reply.usage:
        case {"completion_tokens_details": {"reasoning_tokens": int(count)}} if count:
            return True
    return bool(reply.reasoning) or not reply.text.strip() or "think" in reply.text[:20].lower()
