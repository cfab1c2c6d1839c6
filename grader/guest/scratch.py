"""Measures, empties and removes a scratch folder, whatever a student left in it."""

import os

ENTRY_BYTES = 4096  # what even an empty file or folder costs


def folder_bytes(top: str, enough: float) -> float:
    """Returns the size of a folder, counting no further than `enough`. One that cannot be measured is too full."""
    size, waiting = 0, [top]
    while waiting and size <= enough:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    size += max(entry.stat(follow_symlinks=False).st_size, ENTRY_BYTES)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return enough + 1
    return size


def remove(folder: str) -> None:
    """Removes a folder with all that it holds."""
    empty(folder)
    os.rmdir(folder)


def empty(folder: str) -> None:
    """Removes all that a folder holds. Subfolders are lifted to the top first, so that no nesting is too deep."""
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
