"""What calls are known to have cost, and the most that those with no bill may have."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from benchproof.llm.calls import Price, Reply, priced

# Stand-ins, all on the high side, for what cannot be known.
OUTPUT_TOKENS = 32_000  # of a call with no max_tokens
IMAGE_TOKENS = 2_000
CHARACTERS_PER_TOKEN = 2
UNPRICED_CALL_USD = 1.0  # until the model has given a reply
# An ordinary call is taken to cost at most this many times the most expensive of its kind.
MARGIN = 2


class Payer(NamedTuple):
    """What a bill is booked under."""

    model: str
    stage: str
    study: str


class Size(NamedTuple):
    """The most tokens that a call can take in and give out."""

    sent: int
    limit: int

    @classmethod
    def of(cls, request: Mapping[str, Any]) -> Self:
        """From a call's identity."""
        texts = [request["prompt"], *(said["content"] for said in request.get("messages", []))]
        sent = sum(len(text.encode(errors="replace")) for text in texts) // CHARACTERS_PER_TOKEN
        settings = request["settings"] | request["settings"].get("extra", {})
        limit = settings.get("max_completion_tokens") or settings.get("max_tokens")
        return cls(sent + IMAGE_TOKENS * len(request["images"]), limit if isinstance(limit, int) else 0)


class Bill(NamedTuple):
    """All that is known of what one try at a call cost."""

    size: Size  # a limit of 0 is none
    charge: float | None = None  # the server's word
    tokens: tuple[int, int] | None = None
    estimate: float | None = None  # the tokens at the price of the day
    answered: bool = False

    @classmethod
    def of(cls, reply: Reply, size: Size) -> Self:
        if not size.limit and reply.cost_usd is None:
            written = len(reply.text + reply.reasoning) // CHARACTERS_PER_TOKEN
            size = Size(size.sent, max(OUTPUT_TOKENS, written))
        answered = not reply.is_gap and bool(reply.text or reply.tokens or reply.cost_usd)
        return cls(size, reply.charge, reply.tokens, reply.cost_usd, answered)

    @classmethod
    def load(cls, saved: list[Any]) -> Self:
        return cls(Size(*saved[0]), *saved[1:])


@dataclass
class Spending:
    """One model's bills in one stage. Tokens stay tokens, so that a price given later counts for them too."""

    replies: int = 0
    charged: float = 0
    estimated: float = 0
    tokens: list[int] = field(default_factory=lambda: [0, 0])  # of the calls with no charge
    most_tokens: list[int] = field(default_factory=lambda: [0, 0])  # of any one of those
    dearest: float | None = None  # charge
    output_rate: float | None = None  # per token: no charge has been lower
    # Calls with neither a charge nor tokens, by their limit: how many, and the most that one sent.
    unbilled: dict[str, list[int]] = field(default_factory=dict)

    def add(self, bill: Bill) -> None:
        self.replies += bill.answered
        if bill.charge is not None:
            self.charged += bill.charge
            if bill.answered:
                self.dearest = max(self.dearest or 0, bill.charge)
            if bill.charge and bill.tokens and bill.tokens[1]:
                self.output_rate = min(self.output_rate or float("inf"), bill.charge / bill.tokens[1])
        elif bill.tokens:
            self.estimated += bill.estimate or 0
            self.tokens = [total + count for total, count in zip(self.tokens, bill.tokens, strict=True)]
            self.most_tokens = list(map(max, self.most_tokens, bill.tokens))
        else:
            count, sent = self.unbilled.get(str(bill.size.limit), (0, 0))
            self.unbilled[str(bill.size.limit)] = [count + 1, max(sent, bill.size.sent)]

    def known(self, price: Price | None) -> float:
        return self.charged + (priced(price, *self.tokens) if price else self.estimated)

    def possible(self, price: Price | None) -> float:
        """Beyond what is known."""
        sizes = ((count, Size(sent, int(limit))) for limit, (count, sent) in self.unbilled.items())
        return sum(count * self.worst(size, price) for count, size in sizes)

    def likely(self, price: Price | None) -> float | None:
        """The highest cost of a reply so far."""
        costs = [self.dearest, priced(price, *self.most_tokens) if price and any(self.most_tokens) else None]
        return max((cost for cost in costs if cost is not None), default=None)

    def worst(self, size: Size, price: Price | None) -> float:
        likely = self.likely(price)
        if price and (size.limit or likely is None):
            return max(priced(price, size.sent, size.limit or OUTPUT_TOKENS), likely or 0)
        if likely is None:
            # A server that answers with no cost is taken as free. The ledger stops one that takes a key.
            return 0 if self.replies else UNPRICED_CALL_USD
        capped = size.limit if size.limit != OUTPUT_TOKENS else 0
        return max(MARGIN * likely, capped * (self.output_rate or 0))
