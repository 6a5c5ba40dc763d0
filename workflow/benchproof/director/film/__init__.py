"""The bundled film tasks, after the DirectorBench pilot: PromptCraft, ShotList and QC."""
