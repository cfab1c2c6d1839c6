"""# Numbering lines

Copy the file named by the first argument to the one named by the second, with each line after its number. Then print
how many lines there were. Exit with status 1, and print nothing, if there are not two arguments or the file is
missing.

    $ cat poem.txt
    roses
    violets
    $ python number_lines.py poem.txt out.txt
    2 lines
    $ cat out.txt
    1: roses
    2: violets
"""
