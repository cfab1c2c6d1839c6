"""# Squares

Write a program that asks for a whole number from 0 to 100, and prints its square.

    $ python square.py
    Number: 7
    7² → 49
"""

# Write your program here.
