asked = []


def ask(prompt):
    print(prompt, end="", flush=True)
    asked.append(prompt)
    return input()
