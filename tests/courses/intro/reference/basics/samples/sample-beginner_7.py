def sort_numbers(items):
    return sorted(set(items))


class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        if self.items:
            return self.items.pop()

    def __len__(self):
        return len(self.items)


popped_item = "b"
mutable_types = {"a"}
halvings = 10
root_of_two = 1.41
fixed_point = 0.735


def word_counts(text):
    words = text.split()
    return {word: words.count(word) for word in words}
