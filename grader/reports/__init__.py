"""Turns results into text, tables and pages. Nothing here writes a file."""
