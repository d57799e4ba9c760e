"""Backups: one zip that holds the database's rows, the stored files and the secret key."""
