"""Generated classes, the files that each platform makes of them, and a model of their grades.

Nothing here imports the grader. The model follows the TA's guide, so that the two can be held against each other.
"""
