"""Reads learning platforms' downloads, and writes their grade files and feedback. Each platform has a module."""
