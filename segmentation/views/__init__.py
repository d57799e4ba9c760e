"""The pages of the Segments section."""
