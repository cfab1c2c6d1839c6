"""Emptying a scratch folder, whatever a student left in it."""

import os


def empty(folder: str) -> None:
    """Lifts subfolders to the top before entering them, so no depth of nesting or lack of permission is too much."""
    lifted = 0
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            os.chmod(entry.path, 0o700)
            for inner in list(os.scandir(entry.path)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner.path, 0o700)
                while os.path.lexists(target := os.path.join(folder, str(lifted))):
                    lifted += 1
                os.rename(inner.path, target)
            os.rmdir(entry.path)
