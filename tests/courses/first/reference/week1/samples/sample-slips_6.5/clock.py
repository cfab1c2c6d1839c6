def to_minutes(time):
    return float(time.replace(":", ".")) * 60


hours = to_minutes(input("Time: ")) / 60
print("breakfast" if 7 <= hours <= 8 else "lunch" if 12 <= hours <= 13 else "wait")
