"""Prints the tables of docs/speed.md. `python -m bench PEERS_ENVIRONMENT [PART]...` runs only those parts."""

import csv
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import classes
from bench.experiments import BOTH, EITHER, EXPERIMENTS
from bench.measure import measure
from bench.peers import Peers
from bench.profile import shares

GRADER = Path(sys.executable).with_name("grader")
CLASS, REPEATS = 400, 5
SLOW_PEERS = {
    "pytest": ("pytest, stored cases", 10),
    "hypothesis": ("pytest, live Hypothesis", 3),
    "nbgrader": ("nbgrader", 10),
    "otter": ("otter-grader", 3),
}


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def middle(costs, key):
    return sorted(costs, key=lambda cost: getattr(cost, key))[len(costs) // 2]


def waits_under_watch(notebook, texts):
    """Saves each text as the notebook, and returns the seconds until `check --watch` had shown its report."""
    command, waits = [GRADER, "check", "--watch", notebook.name], []
    with subprocess.Popen(command, cwd=notebook.parent, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
        reports = (line for line in watcher.stdout if line.startswith(b"Watching"))
        next(reports)
        for text in texts:
            time.sleep(1)  # a student types for longer than that
            began = time.perf_counter()
            notebook.write_text(text, "utf-8")
            next(reports)
            waits.append(time.perf_counter() - began)
        watcher.send_signal(signal.SIGINT)
    return waits


class Bench:
    def __init__(self, environment, folder):
        self.folder, self.peers = folder, Peers(environment, folder / "peers")
        self.right = classes.write_class(folder / "right", CLASS)
        self.batch(classes.write_class(folder / "warm-up", 10, "heavy"))  # these two cache bytecode
        self.peers.unittest([self.right / "s00000"])
        self.ours, self.peer = self.beside_peer(self.right)

    def beside_peer(self, work, perfect=1.0):
        """CPU a submission, ours on this class and the fastest peer's on right answers, in alternating runs."""
        ours, theirs = [], []
        for turn in range(REPEATS):
            (cost,), scores = self.peers.unittest(sorted(self.right.iterdir())[turn::8])
            assert all(abs(score - 100) < 0.01 for score in scores), scores
            theirs.append(cost.cpu / len(scores))
            ours.append(self.batch(work, perfect=perfect).cpu / CLASS)
        return statistics.median(ours), statistics.median(theirs)

    def batch(self, work, *options, perfect=1.0, fresh=True, memory=False):
        out = self.folder / "out"
        if fresh:
            shutil.rmtree(out, ignore_errors=True)
        cost = measure([GRADER, "batch", work, "--out", out, *options], memory=memory)
        with open(out / "scores.csv", encoding="utf-8-sig") as file:
            scores = [float(line["score"]) for line in csv.DictReader(file)]
        assert scores.count(100) == round(perfect * len(scores)), scores
        return cost

    def typical(self, work, *options, key="cpu", **keywords):
        return middle([self.batch(work, *options, **keywords) for _ in range(REPEATS)], key)

    def peers_part(self):
        row("Grader", f"CPU a submission, {self.peers.calls} calls", "Ours is faster by")
        row("pac-grader, sandboxed", f"{self.ours * 1e3:.1f} ms", "")
        row("unittest with gradescope-utils", f"{self.peer * 1e3:.0f} ms", f"{self.peer / self.ours:.1f}x")
        for name, (title, count) in SLOW_PEERS.items():
            getattr(self.peers, name)([0])
            costs, scores = getattr(self.peers, name)(range(count))
            assert len(scores) == count and all(abs(score - 100) < 0.01 for score in scores), (name, scores)
            each = sum(cost.cpu for cost in costs) / count
            row(title, f"{each * 1e3:.0f} ms", f"{each / self.ours:.0f}x")

    def real_part(self):
        self.with_experiments("An experiment and a plot", BOTH)
        self.with_experiments("Only one of the two", EITHER)

    def with_experiments(self, title, experiments):
        """Times answers with their authors' experiments. The peer gets one right script with each group of those."""
        folder, theirs, bare = self.folder / title, [], []
        scripts = sorted(classes.write_class(folder / "peer", len(experiments), experiments=experiments).iterdir())
        ours = {form: [] for form in ("files", "notebooks", "faulty")}
        for form in ours:
            classes.write_class(folder / form, CLASS, form, experiments=experiments, share=1 / 3)
        self.peers.unittest(scripts)  # this caches the libraries' bytecode
        for _ in range(3):
            (cost,), scores = self.peers.unittest(scripts)
            assert all(abs(score - 100) < 0.01 for score in scores), scores
            theirs.append(cost.cpu / len(scores))
            bare.append(self.batch(self.right).cpu / CLASS)
            for form, costs in ours.items():
                costs.append(self.batch(folder / form, perfect=2 / 3 if form == "faulty" else 1).cpu / CLASS)
        peer, answers = statistics.median(theirs), statistics.median(bare)
        for form, costs in ours.items():
            each = statistics.median(costs)
            against = f"{peer / each:.1f}x the peer's {peer * 1e3:.0f} ms; {each / answers:.2f}x our bare answers"
            row(f"{title}: {form}", f"{each * 1e3:.1f} ms each", against)

    def classes_part(self):
        row(
            "400 right submissions",
            f"{self.ours * 1e3:.1f} ms each",
            f"{self.peer / self.ours:.1f}x the peer's {self.peer * 1e3:.0f} ms",
        )
        for form in ("notebooks", "canvas", "faulty", "heavy"):
            work = classes.write_class(self.folder / form, CLASS, form)
            each, peer = self.beside_peer(work, perfect=0.7 if form == "faulty" else 1)
            more = (each / peer) / (self.ours / self.peer) - 1
            row(form, f"{each * 1e3:.1f} ms each", f"{peer / each:.1f}x the peer's {peer * 1e3:.0f} ms; {more:+.0%}")
        small = self.typical(classes.write_class(self.folder / "small", 30, first=5000))
        row("30 right submissions", f"{small.cpu / 30 * 1e3:.1f} ms each", f"{small.wall:.2f} s in all")

    def commands_part(self):
        def wall(*command, cwd=None, env=None):
            return middle([measure(command, cwd, env=env) for _ in range(15)], "wall")

        peer = wall(self.peers.bin / "python", "-m", "with_unittest", cwd=self.right / "s00007", env=self.peers.env)
        one = wall(GRADER, "grade", self.right / "s00007")
        row(
            "grader grade",
            f"{one.wall * 1e3:.0f} ms wall, {one.cpu * 1e3:.0f} CPU",
            f"{one.wall / peer.wall:.1f}x the peer's time",
        )
        bare, usage = wall(sys.executable, "-c", "pass").wall, wall(GRADER, "--help").wall
        row("grader --help", f"{usage * 1e3:.0f} ms", f"{(usage - bare) * 1e3:+.0f} ms on a bare interpreter")
        handout = self.folder / "handout"
        handout.mkdir()
        for name, data in classes.HANDOUT.items():
            (handout / name).write_bytes(data)
        shutil.copytree(self.right / "s00007", handout, dirs_exist_ok=True)
        check, numpy = wall(GRADER, "check", cwd=handout).wall, wall(sys.executable, "-c", "import numpy").wall
        row("grader check", f"{check * 1e3:.0f} ms", f"{check / numpy:.1f}x importing NumPy")
        notebooks = [
            classes.as_notebook(classes.answers(number), number, experiment)
            for number, (_, experiment) in enumerate(EXPERIMENTS)
        ]
        for name in classes.STUBS:
            (handout / name).write_bytes(classes.HANDOUT[name])
        checks = []
        for text in notebooks:
            (handout / "pac.ipynb").write_text(text, "utf-8")
            checks.append(min(measure([GRADER, "check", "pac.ipynb"], handout).wall for _ in range(3)))
        check = statistics.median(checks)
        row("The same on a notebook with experiments", f"{check * 1e3:.0f} ms", f"{check / numpy:.1f}x importing NumPy")
        waits = waits_under_watch(handout / "pac.ipynb", notebooks)
        row("A save under --watch", f"{statistics.median(waits) * 1e3:.0f} ms", f"{max(waits) * 1e3:.0f} at most")

    def scale_part(self):
        thousand = classes.write_class(self.folder / "thousand", 1000, first=CLASS)
        alone = measure(["taskset", "-c", "0", GRADER, "batch", thousand, "--out", self.folder / "alone"])
        first = self.typical(thousand, key="wall")
        row(
            "Two cores against one, 1,000 submissions",
            f"{first.wall:.2f} s against {alone.wall:.2f} s",
            f"{alone.wall / first.wall:.2f}x",
        )
        again = self.typical(thousand, key="wall", fresh=False)
        single = classes.write_class(self.folder / "single", 1)
        self.batch(single)
        start = self.typical(single, key="wall", fresh=False)
        share = (again.wall - start.wall) / first.wall
        row(
            "Again, unchanged",
            f"{again.wall:.2f} s, of which start-up {start.wall:.2f} s",
            f"{share:.1%} of the first run",
        )
        many = self.batch(classes.write_class(self.folder / "many", 10_000, first=2000), memory=True)
        row(
            "10,000 against 1,000",
            f"{many.wall:.1f} s, {many.megabytes:.0f} MB",
            f"{many.wall / first.wall:.1f}x the time",
        )

    def profile_part(self):
        for part, seconds in shares(self.right, self.peers.checks).items():
            row(part, f"{seconds * 1e3:.1f} ms")
        start = self.typical(classes.write_class(self.folder / "eight", 8)).cpu - 8 * self.ours
        row(f"Start-up, shared by {CLASS}", f"{start / CLASS * 1e3:.1f} ms")


def main():
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        bench = Bench(Path(sys.argv[1]).absolute(), Path(folder))
        for part in sys.argv[2:] or ("real", "peers", "classes", "commands", "scale", "profile"):
            print()
            getattr(bench, f"{part}_part")()


if __name__ == "__main__":
    main()
