from grader import program
from grader.strategies import lines, sizes


@program(points=2, stdin=lines(sizes(10, 500), sizes(1, 9)), cases=20, ignore="wording", abs=0.011)
def tip():
    bill = float(input("Bill: "))
    print(f"Each pays {bill * 1.15 / int(input('Diners: ')):.2f}")
