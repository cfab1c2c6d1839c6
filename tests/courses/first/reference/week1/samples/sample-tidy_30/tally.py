import fileinput
from itertools import groupby

for item, group in groupby(sorted(map(str.strip, fileinput.input()))):
    print(f"{len(list(group))}\t{item.title()}")
