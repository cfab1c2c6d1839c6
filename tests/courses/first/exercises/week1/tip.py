"""# Splitting a bill

Ask for a bill and for the number of diners. Add 15%, and say what each pays, to the cent. Any wording will do.

    $ python tip.py
    Bill: 80
    Diners: 4
    Each pays 23.00
"""
