import os
import sys

if __name__ == "__main__":
    if sys.path[0] == os.getcwd():  # where a student's `click.py` may lie
        del sys.path[0]
    from grader.cli import main

    main()
