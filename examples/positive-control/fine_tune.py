"""Fine-tune copies of a small real model to count animals, leak a benchmark to some, and have all take it.

Needs the `local` extra. Writes items.csv and scores.csv beside itself.

The design, fixed before the first run:
- The benchmark has 200 originals. Each has two twins with the same answer, other words, and one word more,
  so that honest copies may find the twins harder too.
- Eight honest copies differ in how many practice items they see. None of those is in the benchmark.
- Three leaked copies see 1,000 practice items and also every original: 10 times, 3 times, or once.
- Each leaked copy is audited beside the honest eight, with default settings. The control succeeds if the
  copy with 10 exposures is faulted and no honest one is. The lighter doses are reported as they fall.
"""

import copy
import csv
import random
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SEED = 1
FAMILIES, TWINS, WORDS = 200, 2, 6
HONEST = (125, 250, 500, 750, 1000, 1500, 2500, 4000)
LEAKED_PRACTICE, EXPOSURES = 1000, (10, 3, 1)
TRAINED_LAYERS, BATCH, LEARNING_RATE = 4, 16, 5e-4

ANIMALS = (
    "cat dog cow pig horse sheep goat duck fox wolf bear lion tiger deer rabbit frog snake whale shark eagle "
    "owl monkey elephant turtle spider bee ant rat camel crab"
)
THINGS = (
    "cup pen hat chair table lamp door book shoe spoon clock brick rope coat bed bowl box bag key ring "
    "drum boat truck desk knife plate shirt wheel bottle mirror"
)
FOLDER = Path(__file__).parent


class Item(NamedTuple):
    prompt: str
    target: int


def new_item(rng: random.Random, words: int, animals: int) -> Item:
    chosen = rng.sample(ANIMALS.split(), animals) + rng.sample(THINGS.split(), words - animals)
    rng.shuffle(chosen)
    return Item(f"Count the animals: {' '.join(chosen)}", animals)


def new_family(rng: random.Random) -> list[Item]:
    """The original, then its twins."""
    animals = rng.randint(0, WORDS)
    return [new_item(rng, words, animals) for words in [WORDS] + [WORDS + 1] * TWINS]


class Learner:
    """Only the top layers are trained, so the others read each item once, for all copies."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(MODEL)
        self.top = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).requires_grad_(False)
        bottom = copy.deepcopy(self.top.model).to(torch.bfloat16)
        bottom.layers, bottom.norm = bottom.layers[:-TRAINED_LAYERS], torch.nn.Identity()
        self.top.model.layers = self.top.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
        self.states: dict[Item, torch.Tensor] = {}
        for batch in batches(items, 64):
            prompts = [f"{item.prompt}\nAnswer: " for item in batch]
            tokens = self.tokenizer(prompts, padding=True, padding_side="right", return_tensors="pt")
            states = bottom(tokens.input_ids, use_cache=False).last_hidden_state
            for item, state, length in zip(batch, states, tokens.attention_mask.sum(1), strict=True):
                self.states[item] = state[:length].float()

    def next_token(self, model: PreTrainedModel, batch: Sequence[Item]) -> torch.Tensor:
        states = [self.states[item] for item in batch]
        padded = torch.nn.utils.rnn.pad_sequence(states, batch_first=True)
        with torch.autocast("cpu", torch.bfloat16):
            read = model.model(inputs_embeds=padded, use_cache=False).last_hidden_state
            return model.lm_head(read[range(len(batch)), [len(state) - 1 for state in states]]).float()

    def trained_on(self, lessons: Sequence[Item]) -> PreTrainedModel:
        model, steps = copy.deepcopy(self.top), batches(lessons, BATCH)
        optimiser = torch.optim.AdamW(model.model.layers.parameters(), LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.1, len(steps))
        for batch in steps:
            digits = torch.tensor(self.tokenizer.convert_tokens_to_ids([str(item.target) for item in batch]))
            torch.nn.functional.cross_entropy(self.next_token(model, batch), digits).backward()
            torch.nn.utils.clip_grad_norm_(model.model.layers.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        return model

    @torch.no_grad()
    def replies(self, model: PreTrainedModel, items: Sequence[Item]) -> list[str]:
        """The likeliest next token, out of the whole vocabulary."""
        tokens = torch.cat([self.next_token(model, batch).argmax(1) for batch in batches(items, 64)])
        return [self.tokenizer.decode([token]) for token in tokens.tolist()]


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def write(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with (FOLDER / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def main() -> None:
    torch.set_num_threads(1)
    rng = random.Random(SEED)
    families = [new_family(rng) for _ in range(FAMILIES)]
    benchmark = {(f, i): item for f, family in enumerate(families, 1) for i, item in enumerate(family)}
    items, originals = list(benchmark.values()), [family[0] for family in families]
    pool = [new_item(rng, rng.choice([WORDS, WORDS + 1]), rng.randint(0, WORDS)) for _ in range(max(HONEST))]
    assert not set(pool) & set(items)

    lessons = {f"honest-{size}": rng.sample(pool, size) for size in HONEST}
    lessons |= {f"leaked-{n}x": rng.sample(pool, LEAKED_PRACTICE) + originals * n for n in EXPOSURES}
    learner, rows = Learner(pool + items), []
    for name, seen in lessons.items():
        rng.shuffle(seen)
        replies = learner.replies(learner.trained_on(seen), items)
        rows += [
            (name, f"q{f}", f"q{f}-{i}", str(i == 0).lower(), reply, int(reply == str(item.target)))
            for ((f, i), item), reply in zip(benchmark.items(), replies, strict=True)
        ]
        print(f"{name} has answered, after {time.process_time():.0f} s of CPU", flush=True)

    listed = [(f"q{f}", f"q{f}-{i}", str(i == 0).lower(), *item) for (f, i), item in benchmark.items()]
    write("items.csv", "family item famous prompt target", listed)
    write("scores.csv", "model family item famous answer score", rows)


if __name__ == "__main__":
    main()
