"""Runs unittest, pytest and doctest files in a process of the judge's, against a student's code in the sandbox.

The judge (`running`) sends each run to a *runner* process (`runner`), which forks for it (`one_run`). The tests there
reach the student's code over the *line* (`student`), whose messages the judge passes to and from the sandbox.
"""
