def main():
    hours = to_minutes(input("Time: ")) / 60
    print(next((meal for meal, start in (("breakfast", 7), ("lunch", 12)) if 0 <= hours - start <= 1), "wait"))


def to_minutes(time):
    return sum(int(part) * 60 ** (1 - place) for place, part in enumerate(time.split(":")))


if __name__ == "__main__":
    main()
