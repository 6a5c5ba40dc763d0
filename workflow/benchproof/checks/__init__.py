"""Pure functions on the core tables. Any audit may use any of them."""
