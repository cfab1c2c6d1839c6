"""A small class with written answers, and the marking app serving it."""

import html
import json
import re
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import Request, urlopen

from harness.command import GRADER
from harness.courses import REFERENCE, RIGHT, SMALL, STUB, TRIPLED, small_course

GUIDE = "Look for the word pelican."
SCRIPT = (
    r"<script>document.title='ran'</script><img src=x onerror=document.title=1> $\text{<b>x</b>}$ [a](javascript:1)"
)
WORK = {
    "ann.py": RIGHT + r"why = r'Since **variance** is $\frac{1}{n}$.'",
    "Søren Müller.py": TRIPLED + "why = 'It just does.'",
    "cy.py": TRIPLED.replace("3 * n", "n * 3") + f"why = {SCRIPT!r}",
    "dee.py": "",
}


def marking_course(root):
    """The small course, with a written question `why` that is worth 4, for 11 points in all."""
    changed = {
        STUB: SMALL[STUB] + "\n# Why does the mean of $n$ flips settle?\nwhy = None\n",
        REFERENCE: SMALL[REFERENCE] + f"from grader import written\nwhy = written(points=4, guide={GUIDE!r})\n",
    }
    return small_course(root, changed, libraries=())


class App:
    """A running `grader mark`, used as its pages use it."""

    def __init__(self, process):
        self.process, self.link = process, process.stdout.readline().split()[-1]
        self.origin = self.link.rsplit("/", 2)[0]

    def ask(self, path="", form=None, **headers):
        """The status and the text of a reply."""
        data = None if form is None else urlencode(form, doseq=True).encode()
        headers = {"Cookie": "grader-browser=test", **({} if form is None else {"Origin": self.origin}), **headers}
        try:
            with urlopen(Request(urljoin(self.link, path), data, headers)) as reply:
                return reply.status, reply.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def get(self, path=""):
        status, text = self.ask(path)
        assert status == 200, text
        return text

    def post(self, path, **form):
        status, text = self.ask(path, form)
        assert status == 200, text
        return json.loads(text)

    def student(self, name):
        """The path of a student's page."""
        return re.search(r'(students/\w+)" autofocus', self.get("students?" + urlencode({"q": name})))[1]

    def answer(self, name, question="why"):
        return f"question/{question}/answer/{self.student(name).rpartition('/')[2]}"

    def fields(self, path):
        """The last value of each named input on a page."""
        found = re.findall(r'<input[^>]* name="([^"]*)" value="([^"]*)"', self.get(path))
        return {name: html.unescape(value) for name, value in reversed(found)}

    def mark(self, name, question="why", **form):
        path = self.answer(name, question)
        return self.post(path, shown=self.fields(path)["shown"], **form)

    def decide(self, name, **form):
        return self.post(self.student(name), **self.fields(self.student(name)) | form)


@contextmanager
def serving(out, command=GRADER, **keywords):
    arguments = [*command, "mark", str(out), "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **keywords) as process:
        try:
            yield App(process)
        finally:
            process.kill()
