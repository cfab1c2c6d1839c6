print("Each pays", float(input()) / int(input()))
