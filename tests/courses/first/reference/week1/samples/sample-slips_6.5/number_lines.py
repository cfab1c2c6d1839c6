import sys

lines = open(sys.argv[1]).readlines()
with open(sys.argv[2], "w") as out:
    out.writelines(f"{n}: {line}" for n, line in enumerate(lines, 1))
print(len(lines), "lines")
