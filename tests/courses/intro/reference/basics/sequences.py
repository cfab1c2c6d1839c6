"""A plain function, several right answers, a class with state, choices and a written answer."""

from lists import int_lists

from grader import choice, expect, question, raises, written

ORDER = 1


@question(points=4, inputs={"items": int_lists()}, pinned=[{"items": []}, {"items": [10, 9, 9, -1]}])
def sort_numbers(items):
    return sorted(items)


@sort_numbers.check
def ignores_order(student, items):
    """Reversing the list changes nothing."""
    expect(student(items[::-1]), student(items))


@sort_numbers.mistake("A set forgets that an item was repeated.")
def drops_repeats(items):
    return sorted(set(items))


@question(points=2, compare=False, inputs={"items": int_lists(min_size=1)}, pinned=[{"items": [1, 5, 5, 2, 2, 9]}])
def most_common(items):
    return max(items, key=items.count)


@most_common.check(cases=100)
def none_is_commoner(student, items):
    """No item occurs more often than yours."""
    assert items.count(student(items)) == max(map(items.count, items))


@most_common.mistake("Return the item, not how often it occurs.")
def returns_the_count(items):
    return max(map(items.count, items))


@question(points=4, compare=False, inputs={"items": int_lists()})
class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()

    def __len__(self):
        return len(self.items)


def filled(stack, items):
    for item in items:
        stack.push(item)
    return stack


@Stack.check(weight=3)
def last_in_first_out(student, items):
    """Items come off in the opposite order, and `len` keeps count."""
    stack = filled(student(), items)
    expect(len(stack), len(items))
    expect([stack.pop() for _ in items], items[::-1])
    expect(len(stack), 0)


@Stack.check(cases=5)
def refuses_when_empty(student, items):
    """Popping once too often raises IndexError."""
    stack = filled(student(), items)
    for _ in items:
        stack.pop()
    with raises(IndexError):
        stack.pop()


@Stack.mistake("That is a queue. A stack gives back the newest item.")
class queue:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop(0)

    def __len__(self):
        return len(self.items)


popped_item = choice("b", options="abc", points=1, mistakes={"a": "That is how a queue works."})
mutable_types = choice({"a", "c"}, options="abcd", points=1)
why_undo_is_a_stack = written(points=2)
