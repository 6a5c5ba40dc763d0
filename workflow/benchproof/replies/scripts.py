"""What readers that were written for English must know of other languages."""

import re

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, in which a word may start with no space before it.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
# 第 makes an ordinal, which is no answer.
_GAP = re.compile(rf"(?<=[{UNSPACED}])(?<!第)(?=[-$0-9A-Z])|(?<=[0-9])(?=[{UNSPACED}])")
_ENGLISH = re.compile(
    r"(?i)\b(?:the|of|is|are|were|what|how|which|who|when|where|why|did|does|have|and|to|you|it|for|from|with"
    r"|this|that)\b"
)
_FOREIGN = re.compile(
    r"(?i)[^\W\x00-\x7f]{3}|\b(?:der|das|und|wie|ist|le|la|les|est|combien|el|que|cuánt\w+|quant[oa]s?|kaç)\b"
)


def spaced(text: str) -> str:
    """With a space around each number, and before an option's letter."""
    return text if text.isascii() else _GAP.sub(" ", text)


def is_foreign(text: str) -> bool:
    """It must show a sign of another language, since terse English may have none of these words."""
    return bool(_FOREIGN.search(text)) and not _ENGLISH.search(text)
