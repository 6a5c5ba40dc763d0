"""Reading a judge's reply as A (the first position), B (the second), a tie, or nothing."""
