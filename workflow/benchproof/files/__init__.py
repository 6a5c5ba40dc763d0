"""Reading users' files and writing the study's own."""
