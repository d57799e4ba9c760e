"""Readers for tables of votes: long, wide, LMEDS, and Juncture's own archive."""
