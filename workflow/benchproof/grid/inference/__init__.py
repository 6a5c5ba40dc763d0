"""From the scores to a verdict per model, and how far that verdict can be trusted."""
