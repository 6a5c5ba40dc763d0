"""Change real answers in ways whose right grade is sure, and grade them again."""
