"""Reads the tables that people save from spreadsheets, and the numbers and times in their cells."""
