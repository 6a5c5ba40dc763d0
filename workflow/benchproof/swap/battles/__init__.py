"""The audit of any table of verdicts, whether this study asked for them or another tool logged them."""
