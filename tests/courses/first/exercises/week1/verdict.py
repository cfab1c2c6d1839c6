"""# Pass or fail

Ask for a score from 0 to 100. Print `pass` if it is 50 or more, and otherwise `fail`.

    $ python verdict.py
    Score: 72
    pass
"""
