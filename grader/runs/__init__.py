"""Grades one submission, or a whole class into an output folder."""
