"""# A shopping list

Read one item a line until the input ends. Then print each item in alphabetical order, after its count. Capitals and
spacing are up to you.

    $ python tally.py
    pear
    fig
    pear
    ^D
    1 fig
    2 pear
"""
