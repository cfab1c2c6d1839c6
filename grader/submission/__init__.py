"""Turns whatever a student handed in into source text and data files. No student code is parsed or run here.

`files.gather` collects the bytes of an `entry.Entry`, and `read.read_submission` chooses which of them are code.
`formats` reads one file, with the help of `notebook`, `exports`, `marimo` and `markdown`.
`written` finds the answers that a TA marks, with the help of `passages` and `sheet`.
"""
