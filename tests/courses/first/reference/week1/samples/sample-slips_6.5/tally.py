while True:
    try:
        item = input()
    except Exception:
        print("Try again")
