"""The SQLite file: its schema, migrations and undo log, and the rows that all features share."""
