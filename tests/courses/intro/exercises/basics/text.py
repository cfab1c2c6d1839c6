"""# Words

Strings go in, and dictionaries and sets come out. The file `words.txt` has one lower-case word on each line.
"""


def word_counts(text):
    """Return a dict from each word of `text`, in lower case, to how often it occurs. Any white space parts words.

    >>> word_counts("The cat  saw the dog")
    {"the": 2, "cat": 1, "saw": 1, "dog": 1}
    """
    raise NotImplementedError


def anagrams(word):
    """Return the set of words in `words.txt` that use just the letters of the lower-case `word`, each as often.

    >>> anagrams("tac")
    {"act", "cat"}
    """
    raise NotImplementedError
