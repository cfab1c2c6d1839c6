score = int(input("What was the score? "))
if score >= 50:
    verdict = "pass"
else:
    verdict = "fail"
print(verdict)
