"""# Lists and stacks

A list keeps its items in order. A stack is a list that you touch at one end only.
"""


def sort_numbers(items):
    """Return a list of the ints in `items`, smallest first. Repeated items stay repeated.

    >>> sort_numbers([3, 1, 3, -2])
    [-2, 1, 3, 3]
    """
    raise NotImplementedError


def most_common(items):
    """Return an item that occurs most often in a non-empty list of ints. If several tie, any one is right.

    >>> most_common([4, 7, 4])
    4
    """
    raise NotImplementedError


class Stack:
    """Last in, first out.

    >>> stack = Stack()
    >>> stack.push("a")
    >>> len(stack)
    1
    >>> stack.pop()
    'a'
    >>> stack.pop()
    IndexError
    """

    def __init__(self):
        """Start empty."""
        raise NotImplementedError

    def push(self, item):
        """Put `item` on top."""
        raise NotImplementedError

    def pop(self):
        """Remove and return the top item. Raise `IndexError` if there is none."""
        raise NotImplementedError

    def __len__(self):
        """Return the number of items."""
        raise NotImplementedError


# Which item does `pop` return? Give a letter, as a string.
#
# - **a**: the oldest
# - **b**: the newest
# - **c**: the smallest
popped_item = None

# Which of these types can be changed in place? Give a set of all the letters that apply.
#
# - **a**: `list`
# - **b**: `tuple`
# - **c**: `dict`
# - **d**: `str`
mutable_types = None

# In two sentences, as a string: why does a stack suit the undo command of an editor?
why_undo_is_a_stack = None
