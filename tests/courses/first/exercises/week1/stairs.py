"""# Stairs

Ask for a height until the answer is a whole number from 1 to 8. Then draw stairs of that height.

    $ python stairs.py
    Height: tall
    Height: 0
    Height: 3
      #
     ##
    ###
"""
