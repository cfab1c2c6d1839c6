while True:
    try:
        height = int(input("Height: "))
        if height > 0 and height < 9:
            break
    except:
        pass
for i in range(height):
    print(" " * (height - i - 1) + "#" * (i + 1) + "  ")
print()
