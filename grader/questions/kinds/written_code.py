"""A question whose answer is a cell, a function or a class, which a TA reads and marks."""

import ast
from collections.abc import Iterator

from grader.course.syntax import DEFINITIONS
from grader.questions.kinds.written import WrittenQuestion


class WrittenCodeQuestion(WrittenQuestion):
    kind = "written_code"
    noun = "code"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        if not isinstance(stub, DEFINITIONS) and not ast.unparse(stub).endswith(" = None"):
            yield f"line {stub.lineno}: write `{self.stub_form}` for a whole cell, or else a function or a class."
