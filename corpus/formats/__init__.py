"""Readers for the files that researchers bring. An InputError names the file, the cause and the cure."""
