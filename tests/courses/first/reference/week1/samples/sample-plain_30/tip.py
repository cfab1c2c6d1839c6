bill = float(input("How much was the bill? "))
people = int(input("How many of you? "))
print("Everybody owes $" + str(round(bill * 115 / 100 / people, 2)) + ".")
