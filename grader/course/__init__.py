"""Finds a course on disk, and imports its files."""
