"""What a student runs: the public checks in a terminal, under pytest or in a notebook, and packing.

The handout's wheel holds this package and those below it, and nothing above.
"""
