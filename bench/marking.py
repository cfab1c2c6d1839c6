"""Times the marking app's pages for a class of 2,000: python -m bench.marking

The class is the graded samples of `learning`, repeated. Nine in ten of its written answers are marked beforehand.
"""

import re
import statistics
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from grader.course.layout import bundled_root
from grader.marking.entries import AnswerMark, Entry, Key, RubricItem, Seen, answer_digest
from grader.marking.store import MarkStore
from grader.runs.class_record import CLASS_RECORD, read_class_record
from grader.runs.folder import read_result

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from harness import run
from harness.marking import serving

STUDENTS, QUESTION, ROUNDS = 2000, "why_choosing_misleads", 20
ANSWER_MS, PAGE_MS = 100, 500


def make_class(out):
    run("demo", "--course", bundled_root(), "--assignment", "learning", "--out", out)
    record, store = read_class_record(out), MarkStore(out, "learning")
    paths = {each.student: out / "results" / f"{each.student}.json" for each in record.hand_ins}
    samples = [(each, read_result(str(paths[each.student]))) for each in record.hand_ins]
    store.save([Entry(Key("item", QUESTION, name), RubricItem(name, 3)) for name in ("a", "b")], "Sample TA")
    hand_ins = []
    for number, (hand_in, result) in zip(range(STUDENTS), cycle(samples)):
        student = f"sample-{number:04}"
        hand_ins.append(replace(hand_in, entry=replace(hand_in.entry, student=student), name=f"Sample {number}"))
        questions = [replace(q, written=f"{q.written}\n\n$n = {number}$") if q.written else q for q in result.questions]
        result = replace(result, student=student, questions=tuple(questions))
        (out / "results" / f"{student}.json").write_bytes(msgspec.json.encode(result))
        answer, earlier = next(each for each in questions if each.name == QUESTION), ()
        for items in [("a",), ("a", "b")] if answer.written and number % 10 else []:
            entry = Entry(
                Key("mark", student, QUESTION), AnswerMark(items), earlier, Seen(answer_digest(result, answer))
            )
            earlier = (store.save([entry], "Sample TA").id,)
    for path in [*paths.values(), out / "marks.csv"]:
        path.unlink()
    (out / CLASS_RECORD).write_bytes(msgspec.json.encode(replace(record, hand_ins=hand_ins)))


def timed(app, request):
    """The milliseconds that a request took, by the clock and of the app's processor time."""
    process = psutil.Process(app.process.pid)
    used, start = sum(process.cpu_times()[:2]), time.perf_counter()
    request()
    return 1000 * (time.perf_counter() - start), 1000 * (sum(process.cpu_times()[:2]) - used)


def measure(app):
    """Yields each page's name, its limit and its times."""
    marking, saving, path = [], [], f"question/{QUESTION}/"
    for _ in range(ROUNDS):
        marking.append(timed(app, lambda: app.get(f"{path}next")))
        answer = f"{path}answer/" + re.search(r"after=(\w+)", app.get(f"{path}next"))[1]
        form = {"shown": app.fields(answer)["shown"], "item": "a"}
        saving.append(timed(app, lambda answer=answer, form=form: app.post(answer, **form)))
    yield "next unmarked answer", ANSWER_MS, marking
    yield "saving a mark", ANSWER_MS, saving
    pages = ["", path, "groups", re.search(r"groups/\w+", app.get("groups"))[0], "students", "students?q=sampel+1234"]
    for page in [*pages, app.student("sample 1234"), "history", "conflicts", "publish"]:
        yield f"/{page}", PAGE_MS, [timed(app, lambda page=page: app.get(page)) for _ in range(3)]
    shown = msgspec.json.encode({"replaces": [min(p.stem for p in app.store.iterdir())], "seen": {}}).decode()
    change = timed(app, lambda: app.post(f"{path}rubric/a", shown=shown, points=2, text="a"))
    yield "changing a rubric item", PAGE_MS, [change]
    yield "  then the next answer", ANSWER_MS, [timed(app, lambda: app.get(f"{path}next"))]
    yield "  then /", PAGE_MS, [timed(app, app.get)]


def main():
    with tempfile.TemporaryDirectory() as folder:
        make_class(out := Path(folder) / "out")
        start, is_slow = time.perf_counter(), False
        with serving(out) as app:
            app.store = out / "marking"
            print(f"{STUDENTS} students; started in {time.perf_counter() - start:.1f} s. In milliseconds:")
            print(f"{'':36}{'median':>8}{'worst':>8}{'CPU':>8}{'limit':>8}")
            for name, limit, times in measure(app):
                clock, used = zip(*times, strict=True)
                is_slow |= statistics.median(clock) > limit
                print(f"{name:36}{statistics.median(clock):8.0f}{max(clock):8.0f}{statistics.mean(used):8.0f}{limit:8}")
            print(f"Publishing took {timed(app, lambda: app.post('publish'))[0] / 1000:.1f} s.")
    sys.exit(is_slow)


if __name__ == "__main__":
    main()
