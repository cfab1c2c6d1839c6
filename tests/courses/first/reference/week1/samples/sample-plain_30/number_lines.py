import sys

try:
    _, source, target = sys.argv
    lines = open(source).readlines()
except (ValueError, FileNotFoundError):
    sys.exit(1)
out = open(target, "w")
for i in range(len(lines)):
    out.write(str(i + 1) + ": " + lines[i])
print(len(lines), "lines")
