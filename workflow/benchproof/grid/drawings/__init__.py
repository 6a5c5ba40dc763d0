"""What the drawings are like: rankings, facing, elements, defects, failures and memorised scenes."""
