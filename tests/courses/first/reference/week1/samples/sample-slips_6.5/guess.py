import random

secret = random.randint(1, 10)
while True:
    guess = int(input("Guess: "))
    print("Right" if guess == secret else "Higher" if guess < secret else "Lower")
