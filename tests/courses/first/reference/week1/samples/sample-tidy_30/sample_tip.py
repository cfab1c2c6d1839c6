from asking import ask, asked

share = float(ask("Bill: ")) * 1.15 / int(ask("Diners: "))
assert len(asked) == 2
print(share)
