def main():
    print("Score:")
    print(["fail", "pass"][int(input()) >= 50])


if __name__ == "__main__":
    main()
