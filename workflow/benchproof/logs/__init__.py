"""Other tools' logs as tidy frames: one reader for each tool. Nothing in a log is executed."""
