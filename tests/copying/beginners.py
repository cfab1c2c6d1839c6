"""Classes for a first course. Students make a series of small choices, some of them wrong, and some give up."""

import re

from copying.disguises import commented, renamed

# Each answer is one of several plans. In a plan, <a~b~c> is a choice, whose earlier options are the commoner ones.
PLANS = {
    "count_vowels(text)": [
        "n = 0\nfor c in <text.lower()~text~list(text.lower())>:\n if <c in 'aeiou'~c in ['a', 'e', 'i', 'o', 'u']~"
        "c == 'a' or c == 'e' or c == 'i' or c == 'o' or c == 'u'~'aeiou'.find(c) != -1>:\n"
        "  <n += 1~n = n + 1>\nreturn n",
        "return <sum(1 for c in text.lower() if c in 'aeiou')~len([c for c in text if c in 'aeiouAEIOU'])~"
        "sum(c in 'aeiou' for c in text.lower())~sum(map(text.lower().count, 'aeiou'))>",
        "v = <'aeiou'~'aeiouAEIOU'~set('aeiou')>\nn = 0\nfor i in range(<len(text)~0, len(text)~1, len(text)>):\n"
        " if <text[i].lower()~text[i]> in v:\n  <n += 1~n = n + 1~n = 1 + n>\nreturn n",
    ],
    "second_largest(items)": [
        "s = <sorted(items)~sorted(set(items))~sorted(list(items))>\nreturn s[<-2~len(s) - 2~1>]",
        "a = b = <float('-inf')~-999999~0~min(items)>\nfor x in items:\n if <max(x, a) == x~min(x, a) == a>:\n"
        "  <a, b = x, a~b = a\n  a = x>\n elif <max(x, b) == x~x - b == abs(x - b)>:\n  b = x\nreturn b",
        "rest = <list(items)~items[:]~items.copy()~[x for x in items]>\n"
        "<rest.remove(max(rest))~top = max(rest)\nrest.remove(top)~rest.pop(rest.index(max(rest)))>\n"
        "<return max(rest)~second = max(rest)\nreturn second>",
    ],
    "is_prime(n)": [
        "if <n in (0, 1)~n == 1~n == 0 or n == 1~n // 2 == 0>:\n return False\n"
        "for d in range(2, <n~int(n ** 0.5) + 1~n // 2 + 1~int(n ** 0.5)~n - 1>):\n"
        " if <n % d == 0~not n % d~n // d * d == n>:\n  return False\nreturn True",
        "k = 0\nfor d in range(1, <n + 1~n>):\n if <n % d == 0~n / d == n // d>:\n  <k += 1~k = k + 1>\n"
        "<return k == 2~if k == 2:\n return True\nelse:\n return False~if k != 2:\n return False\nreturn True>",
        "ok = <n not in (0, 1)~True>\nd = 2\nwhile <d in range(n)~d * d in range(n + 1)>:\n if n % d == 0:\n"
        "  ok = False<~\n  break>\n <d += 1~d = d + 1>\nreturn ok",
    ],
    "run_lengths(text)": [
        "out = <[]~list()>\nfor c in text:\n if <out and~len(out) != 0 and~out != [] and> out[-1][0] == c:\n"
        "  <out[-1] = (c, out[-1][1] + 1)~k = out.pop()[1]\n  out.append((c, k + 1))>\n else:\n"
        "  <out.append((c, 1))~out += [(c, 1)]~out = out + [(c, 1)]>\nreturn out",
        "if <not text~text == ''~len(text) == 0>:\n return []\nout = []\nlast = text[0]\nk = <1~0>\n"
        "for c in <text[1:]~text>:\n if <c == last~last == c>:\n  <k += 1~k = k + 1>\n else:\n  out.append((last, k))\n"
        "  <last = c\n  k = 1~last, k = c, 1~k = 0\n  last = c>\n<out.append((last, k))\nreturn out~"
        "return out + [(last, k)]~return out>",
        "out = []\nwhile <text~text != ''~len(text)>:\n rest = text.lstrip(text[0])\n"
        " <out.append((text[0], len(text) - len(rest)))~k = len(text) - len(rest)\n out.append((text[0], k))>\n"
        " text = rest\nreturn out",
    ],
    "median(items)": [
        "s = <sorted(items)~items~list(sorted(items))>\nn = len(s)\nif <n % 2 == 1~n % 2~n % 2 != 0>:\n"
        " return s[<n // 2~int(n / 2)~(n - 1) // 2>]\n"
        "return <(s[n // 2 - 1] + s[n // 2]) / 2~(s[n // 2] + s[n // 2 - 1]) / 2~sum(s[n // 2 - 1 : n // 2 + 1]) / 2>",
        "<items = sorted(items)~items = items[:]\nitems.sort()>\nmid = <len(items) // 2~int(len(items) / 2)>\n"
        "if <len(items) % 2 == 0~not len(items) % 2~mid * 2 == len(items)>:\n"
        " m = <(items[mid - 1] + items[mid]) / 2~(items[mid - 1] + items[mid]) // 2~"
        "0.5 * (items[mid] + items[mid - 1])>\n"
        "else:\n m = <items[mid]~float(items[mid])>\nreturn m",
    ],
    "digit_sum(n)": [
        "t = 0\nwhile <n != 0~n~n // 10>:\n <t += n % 10~t = t + n % 10~d = n % 10\n t += d>\n"
        " <n //= 10~n = n // 10~n = int(n / 10)>\nreturn t",
        "t = 0\nfor c in <str(n)~list(str(n))~repr(n)>:\n <t += int(c)~t = t + int(c)~t += ord(c) - 48>\nreturn t",
        "return <sum(int(c) for c in str(n))~sum(map(int, str(n)))~n and n % 10 + digit_sum(n // 10)>",
    ],
}
VARIABLES = ["why"]
_CHOICE = re.compile(r"<([^<>]*)>")
_CLAUSES = [
    "it tries each divisor in turn", "the loop runs about n times", "a factor above the root has a partner below it",
    "so we can stop at the square root", "this makes it much quicker", "large numbers take a long time",
    "even numbers could be skipped", "it returns as soon as one divides", "primes are the worst case",
]  # fmt: skip
_OPENINGS = ["", "I think", "Basically", "Note that", "In my code", "As in the lecture", "We see that", "Also"]
_ENDINGS = ["", "", "here", "of course", "in general", "for big inputs", "I believe", "when I timed it"]


def _usual(rng, options, lean=0):
    """One of the options, the earlier the likelier. A student's `lean` favours one place in every list."""
    weights = [(3 if at == lean % len(options) else 1) / (at + 1) for at in range(len(options))]
    return rng.choices(options, weights)[0]


def own_answers(rng):
    """Question -> source, for a student who works alone."""
    lean, effort, answers = _usual(rng, range(4)), rng.betavariate(8, 1), {}
    for header, plans in PLANS.items():
        body = _CHOICE.sub(lambda found: _usual(rng, found[1].split("~"), lean), _usual(rng, plans, lean))
        lines = (body if rng.random() < effort else "raise NotImplementedError").split("\n")
        answers[header] = f"def {header}:\n" + "".join(f" {line}\n" for line in lines)
    clauses = rng.sample(_CLAUSES, rng.randint(1, 4))
    words = " ".join(f"{rng.choice(_OPENINGS)} {clause} {rng.choice(_ENDINGS)}." for clause in clauses)
    return answers | {"why": f"why = {words!r}\n"}


def script(answers, rng):
    return commented(renamed("\n".join(answers.values()), rng, VARIABLES), rng, rng.random() / 4)


COURSE = {
    "reference/course.toml": 'id = "beginners"\ntitle = "Beginners"\nlibraries = []\n',
    "exercises/hw/work.py": "".join(f"def {header}:\n    raise NotImplementedError\n\n\n" for header in PLANS)
    + "# How quick is your is_prime?\nwhy = None\n",
    "reference/hw/work.py": """
import itertools, statistics
from hypothesis import strategies as st
from grader import question, written

TEXT = {"text": st.text("aabEi ", max_size=9)}
ITEMS = {"items": st.lists(st.integers(-9, 9), min_size=2, max_size=7, unique=True)}

@question(points=1, inputs=TEXT, cases=20)
def count_vowels(text): return sum(c in "aeiou" for c in text.lower())

@question(points=1, inputs=ITEMS, cases=20)
def second_largest(items): return sorted(items)[-2]

@question(points=1, inputs={"n": st.integers(0, 30)}, cases=20)
def is_prime(n): return n > 1 and all(n % d for d in range(2, n))

@question(points=1, inputs=TEXT, cases=20)
def run_lengths(text): return [(c, len(list(run))) for c, run in itertools.groupby(text)]

@question(points=1, inputs=ITEMS, cases=20)
def median(items): return statistics.median(items)

@question(points=1, inputs={"n": st.integers(0, 9999)}, cases=20)
def digit_sum(n): return sum(map(int, str(n)))

why = written(points=1)
""",
}
