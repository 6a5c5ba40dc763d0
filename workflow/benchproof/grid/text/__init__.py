"""Tasks that are answered in words: their items, and the calls that answer and grade them."""
