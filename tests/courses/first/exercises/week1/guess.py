"""# Guess the number

Pick a number with `random.randint(1, 10)`. Answer each guess with `Higher`, `Lower` or `Right`, and stop when it is
right.

    $ python guess.py
    Guess: 5
    Higher
    Guess: 7
    Right
"""
