"""From other tools' logs and users' tables to the core tables: one file for each format."""
