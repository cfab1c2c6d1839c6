"""One run over a class."""

from contextlib import closing
from pathlib import Path

from grader.batch.folder import open_output
from grader.batch.grading import Job, grade_all, prepare
from grader.batch.progress import progress
from grader.platforms.download import read_download
from grader.reports.scores import row_of, scores_csv
from grader.reports.summary import needs_a_look, summary


def run_batch(job: Job, path: Path, out: Path, jobs: int | None, cluster: str | None) -> bool:
    entries = [each.entry for each in read_download(path, out)]
    prepare(job.assignment)
    rows = []
    with open_output(out, job.assignment.name, [entry.student for entry in entries]) as folder:
        folder.set_aside_absent()
        with closing(grade_all(job, entries, jobs, cluster)) as results, progress(len(entries)) as advance:
            for result in results:
                folder.save(result)
                rows.append(row_of(result))
                advance()
        rows.sort(key=lambda row: row.student)
        folder.publish("scores.csv", scores_csv(rows, list(max((row.questions for row in rows), key=len))))
    print(summary(rows, len(rows), [needs_a_look(rows)]))
    return not any(row.fault for row in rows)
