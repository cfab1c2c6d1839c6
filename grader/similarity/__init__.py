"""Finds pairs of students whose work shares what is rare in their class. It runs no student code."""
