"""Famous items beside twins that need the same skill: one famous prompt, a few, or a whole benchmark."""
