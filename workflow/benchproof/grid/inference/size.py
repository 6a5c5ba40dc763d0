"""The largest grid that is analysed. The config checks it too, so that nobody pays for one that is not."""

# The placebo audit fits the whole grid once per prompt, so its time grows with the square of this.
MAX_CELLS = 20_000


def too_large(models: int, prompts: int) -> str:
    """The reason to refuse a grid, or an empty text."""
    if models * prompts <= MAX_CELLS:
        return ""
    return (
        f"a grid of {models:,} models and {prompts:,} prompts is too large to analyse: "
        f"models x prompts may be at most {MAX_CELLS:,}"
    )
