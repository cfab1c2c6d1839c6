import sys

height = next(int(line) for line in sys.stdin if line.strip() in set("12345678"))
sys.stdout.write("\n".join(f"{'#' * row:>{height}}" for row in range(1, height + 1)))
