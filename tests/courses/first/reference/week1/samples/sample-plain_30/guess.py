from random import randint
from time import sleep

secret = randint(1, 10)
while True:
    guess = int(input("Guess: "))
    sleep(1)
    if guess < secret:
        print("Higher")
    elif guess > secret:
        print("Lower")
    else:
        print("Right")
        exit()
