"""Runs unittest, pytest and doctest files in a process of the judge's, against a student's code in the sandbox."""
