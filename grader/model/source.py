"""A submission's code as text, ready to be sent to the sandbox."""

from msgspec import Struct

# A top-level statement whose first line holds this comment is the handout's own, and is never run.
SKIP_MARK = "# grader: skip"
# Lines of the handout around a test cell's code, which grading puts back. The first goes on with the suite's name.
LOCK_START, LOCK_END = "# grader: locked", "# grader: end"


class Block(Struct, frozen=True, array_like=True):
    """A whole Python file, or one cell of a notebook."""

    label: str  # what feedback calls it: the file's path, or such as "hw.ipynb, cell 3"
    text: str
    translated: str = ""  # with IPython's syntax turned into Python; used only if `text` does not parse
    follows: tuple[str, ...] = ()  # the ids of the nbgrader cells whose place is just before it
    cell_id: str = ""  # its own, if it is one of nbgrader's cells and no answer
    capture: str = ""  # the rest of the line `%%capture`, if that was taken from its top
    prompt: int = 0  # the number of a cell that has run, as in `In [6]`


class Source(Struct, frozen=True, array_like=True):
    """One file of code."""

    path: str  # relative to the top of the submission
    blocks: list[Block]
    may_answer: bool  # if false, the file runs only when another one imports it
