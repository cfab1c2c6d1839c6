print("pass" if int(input("Score: ")) > 50 else "fail")
