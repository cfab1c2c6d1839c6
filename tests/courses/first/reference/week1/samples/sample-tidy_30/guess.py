import random
from dataclasses import dataclass


@dataclass
class Game:
    secret: int

    def reply(self, guess):
        return "Right" if guess == self.secret else "Higher" if guess < self.secret else "Lower"


game, reply = Game(random.randrange(10) + 1), ""
while reply != "Right":
    print(reply := game.reply(int(input("Guess: "))))
