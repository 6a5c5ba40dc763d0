"""What readers that were written for English must know of other languages."""

import re

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, in which a word may start with no space before it.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
SPACED_WORD = rf"[^\W{UNSPACED}]"  # one character of a word in any other script
# 第 makes an ordinal, which is no answer.
_GAP = re.compile(rf"(?<=[{UNSPACED}])(?<!第)(?=[-$0-9A-Z])|(?<=[0-9])(?=[{UNSPACED}])")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_]{{2,}}")
_ENGLISH = re.compile(
    r"(?i)\b(?:the|of|is|are|were|what|how|which|who|when|where|why|did|does|have|and|to|you|it|for|from|with"
    r"|this|that)\b"
)
FEWEST_WORDS = 4


def spaced(text: str) -> str:
    """With a space around each number, and before an option's letter."""
    return text if text.isascii() else _GAP.sub(" ", text)


def is_foreign(text: str) -> bool:
    """Whether it has several words, and none of the commonest English ones."""
    return not _ENGLISH.search(text) and len(_WORD.findall(text[:1000])) >= FEWEST_WORDS
