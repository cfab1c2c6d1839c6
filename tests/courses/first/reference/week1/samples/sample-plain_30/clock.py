def to_minutes(time):
    hours, minutes = time.split(":")
    return int(hours) * 60 + int(minutes)


time = to_minutes(input("Time: ")) / 60
if 7 <= time <= 8:
    print("breakfast")
elif 12 <= time <= 13:
    print("lunch")
else:
    print("wait")
input("Press Enter to exit")
