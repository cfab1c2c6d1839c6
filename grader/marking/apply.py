"""Applies a TA's decisions to a student's verdicts, and takes them off again so that they can be applied afresh."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.course.layout import digest
from grader.marking.attempts import Candidate, choose_attempt, track_attempts
from grader.marking.columns import title_of
from grader.marking.entries import Seen, answer_digest, is_hint_outdated
from grader.marking.findings import ReviewCode
from grader.marking.lateness import LateRule
from grader.marking.marks import Marks
from grader.marking.review import checked_keys, conflict_items, items_to_review, with_checked
from grader.marking.timing import check_timing
from grader.model.findings import Finding
from grader.model.result import GradedAttempt, Mark, Marking, Remarks, Result, sum_so_far, total
from grader.model.text import points
from grader.platforms.hand_in import HandIn


class GradedWork(Struct, frozen=True):
    """Holds one attempt's verdict, which has no marks, and the text that was graded."""

    verdict: Result
    text: dict[str, str]


def apply_decisions(
    work: Sequence[GradedWork],
    hand_in: HandIn,
    row: Marks,
    standing_days: float,
    rule: LateRule,
    before: Result | None,
    shown: Result | None,
) -> Result:
    """Returns a student's final result. It reads and writes nothing.

    `work` has an entry for each of the hand-in's attempts, and `row` holds the TAs' entries for the student. `before`
    is the student's last result, which remembers what the TA saw when making each entry in it. `shown` is the result
    that the TA saw when making any newer entry, and is usually the same one.
    """
    seen_work = _latest_digest(graded_work(shown)) if shown else ""
    timing = check_timing(hand_in, row, rule, before, _latest_digest(work), seen_work)
    hand_in = timing.hand_in
    extensions = (row.extension, standing_days)
    candidates = [
        Candidate(
            each.verdict, attempt.label, rule.days_late(attempt.submitted, row.days_late, extensions, hand_in.due)
        )
        for each, attempt in zip(work, hand_in.attempts, strict=True)
    ]
    chosen, about_attempts = choose_attempt(candidates, rule, may_prefer_earlier=row.days_late is None)
    verdict, days, attempt = work[chosen].verdict, candidates[chosen].days_late, hand_in.attempts[chosen]
    was = before.marking if before else None
    has_entries = row.scores or row.override is not None
    seen = remove_marking(shown) if has_entries and shown and not shown.fault else verdict

    marks = tuple(_marks(verdict, row, seen, was))
    marked = _with_scores(verdict, {mark.question: mark.score for mark in marks if mark.counts})
    most = verdict.max_score + sum(each.max_score for each in verdict.questions if each.is_extra_credit)
    penalty = rule.penalty(days, most if marked.score is None else marked.score)
    so_far = max(0.0, sum_so_far(marked) - penalty)
    pins, about_departed = track_attempts(timing.pins, hand_in, chosen, verdict, so_far)
    about_attempts += about_departed
    attempt_note = [f"Of {len(work)} attempts, this one counts: {attempt.label}."] if len(work) > 1 else []
    marking = Marking(
        raw_score=marked.score,
        submitted=attempt.submitted.isoformat(timespec="seconds") if attempt.submitted else "",
        late=hand_in.late if days is None else days > 0,
        days_late=days,
        penalty=penalty,
        override=row.override,
        bonus=row.bonus,
        comment=row.comment,
        marks=marks,
        marked_submission=_entered_for(row, seen, was),
        overridden_score=_overridden_score(row, seen, was),
        notes=(*hand_in.notes, *attempt_note),
        section=hand_in.section,
        verdict_attention=verdict.attention,
        pins=pins,
        remarks=_remarks(verdict, row, marks),
        from_app=tuple(sorted(row.seen)),
        conflicts=tuple(map(str, row.conflicts)),
    )
    doubts = [ReviewCode.FROM_PLATFORM.found(doubt=line) for line in dict.fromkeys(hand_in.attention)]
    items = items_to_review(
        verdict, row, [*doubts, *timing.doubts, *_about_entries(verdict, row, marking)], about_attempts
    )
    keys = checked_keys(row, items, was, shown.marking if shown else None)
    items = (*conflict_items(row), *with_checked(items, (*keys, *row.settled)))
    unsettled = tuple(item.text for item in items if not item.is_settled)
    added = tuple(text for text in unsettled if text not in verdict.attention)
    marking = replace(marking, items=items, attention=added, checked=row.checked, checked_keys=keys)
    earned = None if marked.score is None else round(marked.score - penalty + row.bonus, 6)
    return replace(
        marked,
        name=hand_in.name,
        score=None if row.conflicts else earned if row.override is None else row.override,
        notes=marking.notes + verdict.notes,
        attention=(*unsettled, verdict.fault) if verdict.fault else unsettled,
        marking=marking,
        attempts=tuple(
            GradedAttempt(None if at == chosen else each.verdict, each.text) for at, each in enumerate(work)
        ),
    )


def graded_work(result: Result) -> list[GradedWork]:
    """Returns the verdict and the text of each attempt that a stored result holds."""
    counted = remove_marking(result)
    return [GradedWork(each.verdict or counted, each.text) for each in result.attempts] or [GradedWork(counted, {})]


def remove_marking(result: Result) -> Result:
    """Returns the verdict of the attempt that counts, as it was before `apply_decisions`.

    Marking puts its own notes first, so they are removed by their number. The first release did so with `attention`.
    """
    if (marking := result.marking) is None:
        return result
    bare = replace(
        result,
        name="",
        score=marking.raw_score,
        notes=result.notes[len(marking.notes) :],
        attention=result.attention[len(marking.attention) :] if marking.items is None else marking.verdict_attention,
        marking=None,
        attempts=(),
    )
    return _with_scores(bare, {mark.question: mark.automatic for mark in marking.marks if mark.counts})


def typed_marks(marking: Marking) -> tuple[dict[str, float], float | None, str]:
    """Returns what the TA typed about the work itself: the scores by question, the override and the comment."""
    return {mark.question: mark.score for mark in marking.marks}, marking.override, marking.comment


def has_changed_since_marked(verdict: Result, marking: Marking) -> bool:
    """Says whether the marks or the override in marks.csv were entered for other work than the verdict's."""
    now = _marked_work_digest(verdict, _in_table(*typed_marks(marking), marking.from_app))
    return bool(now and marking.marked_submission and not verdict.fault) and now != marking.marked_submission


def _in_table(scores: dict[str, float], override: float | None, comment: str, from_app: Collection[str]) -> Marks:
    """Returns the entries that came from marks.csv. Each of the app's entries records its own work."""
    kept = {name: score for name, score in scores.items() if title_of(name) not in from_app}
    return Marks(kept, None if "override" in from_app else override, comment=comment)


def _remarks(verdict: Result, row: Marks, marks: Sequence[Mark]) -> dict[str, Remarks]:
    """Returns the remarks to show, less those of a mark that does not count and any hint that is out of date."""
    remarks = dict(row.remarks)
    for question in (each for each in verdict.questions if each.name in row.hinted):
        then, comment = row.hinted[question.name]
        if is_hint_outdated(then, Seen(answer_digest(verdict, question), question.score or 0)):
            remarks[question.name] = Remarks(comment=comment)
    idle = {mark.question for mark in marks if not mark.counts}
    return {name: each for name, each in sorted(remarks.items()) if name not in idle and each != Remarks()}


def _latest_digest(work: Sequence[GradedWork]) -> str:
    """Returns the digest of the latest attempt, or "" if the grader failed on it."""
    return "" if work[-1].verdict.fault else work[-1].verdict.digests.submission


def _marks(verdict: Result, row: Marks, seen: Result, was: Marking | None) -> Iterator[Mark]:
    """Yields the row's marks. One that raised a score stops counting once the automatic score is higher still.

    So does any that would keep a student from a dropped question's points. `seen` is the verdict that the TA saw when
    making a new mark, and `was` the last result's marking, which remembers the older ones.
    """
    if not row.scores:
        return
    now = {question.name: question.score for question in verdict.questions}
    then = now | {question.name: question.score for question in seen.questions}
    for old in was.marks if was else ():
        if row.scores.get(old.question) == old.score:
            then[old.question] = old.automatic if old.entered_over is None else old.entered_over
    then |= {name: row.seen[title_of(name)].automatic for name in row.scores if title_of(name) in row.seen}
    dropped = {question.name for question in verdict.questions if question.is_dropped}
    for name in (name for name in now | row.scores if name in row.scores):
        score, automatic, entered_over = row.scores[name], now.get(name), then.get(name) or 0.0
        is_overtaken = automatic is not None and score < automatic and (entered_over <= score or name in dropped)
        counts = name in now and not verdict.fault and not is_overtaken
        yield Mark(name, score, automatic, entered_over, counts, _out_of(name, row, (seen, verdict), was))


def _out_of(name: str, row: Marks, verdicts: Sequence[Result], was: Marking | None) -> float | None:
    """Returns the points that a question had when its mark was made. `verdicts` are those that the TA may have seen."""
    score, in_app = row.scores[name], row.seen.get(title_of(name))
    known = [in_app.out_of] if in_app else []
    known += [old.out_of for old in (was.marks if was else ()) if (old.question, old.score) == (name, score)]
    questions = (each for verdict in verdicts for each in verdict.questions)
    known += [each.max_score for each in questions if each.name == name and each.max_score >= score]
    return next((each for each in known if each is not None), None)


def _entered_for(row: Marks, seen: Result, was: Marking | None) -> str:
    """Returns a digest of the work that the marks were entered for. It stays until the TA edits them or the comment."""
    typed = _in_table(row.scores, row.override, row.comment, row.seen)
    if was and was.marked_submission and _in_table(*typed_marks(was), was.from_app) == typed:
        return was.marked_submission
    return _marked_work_digest(seen, typed)


def _overridden_score(row: Marks, seen: Result, was: Marking | None) -> float | None:
    """Returns the automatic total at the time when the override was entered, or None if there is no override."""
    if row.override is None:
        return None
    if "override" in row.seen:
        return row.seen["override"].automatic
    if was and was.override == row.override and was.overridden_score is not None:
        return was.overridden_score
    return sum_so_far(seen)


def _about_entries(verdict: Result, row: Marks, marking: Marking) -> Iterator[Finding]:
    """Yields the reasons to doubt that the TA's entries still say what the TA would want."""
    if verdict.fault or not (row.scores or row.override is not None):
        return
    if has_changed_since_marked(verdict, marking):
        yield ReviewCode.CHANGED_AFTER_MARKING.found()
    counting = {mark.question: mark for mark in marking.marks if mark.counts}
    for question in (each for each in verdict.questions if each.name in counting):
        mark = counting[question.name]
        if mark.score and mark.out_of not in (None, question.max_score) and row.override is None:
            yield ReviewCode.POINTS_CHANGED.found(
                name=question.name, then=points(mark.out_of), mark=points(mark.score), now=points(question.max_score)
            )
        if (seen := row.seen.get(title_of(question.name))) and seen.work != answer_digest(verdict, question):
            yield ReviewCode.CHANGED_AFTER_APP_MARK.found(name=question.name)
    if "override" in row.seen and row.seen["override"].work != verdict.digests.submission:
        yield ReviewCode.CHANGED_AFTER_ENTRY.found(column="override")
    if row.override is not None:
        automatic = sum_so_far(verdict)
        earned = round((automatic if marking.raw_score is None else marking.raw_score) - marking.penalty, 6)
        if automatic > (marking.overridden_score or 0) and earned > row.override:
            yield ReviewCode.OVERRIDE_OVERTAKEN.found(override=points(row.override), score=points(earned))
    elif not verdict.questions:
        yield ReviewCode.MARKS_WITHOUT_WORK.found()
    else:
        for mark in (mark for mark in marking.marks if not mark.counts):
            yield ReviewCode.MARK_OVERTAKEN.found(
                name=mark.question, mark=points(mark.score), score=points(mark.automatic)
            )


def _with_scores(result: Result, scores: dict[str, float | None]) -> Result:
    """Replaces the scores of the named questions, and adds up the total again."""
    if not scores:
        return result
    questions = tuple(replace(each, score=scores.get(each.name, each.score)) for each in result.questions)
    return replace(result, questions=questions, score=total(questions))


def _marked_work_digest(result: Result, row: Marks) -> str:
    """Returns a digest of the work that the row gives marks for, or "" if it gives none.

    If it marks only written answers, only those count, so a student's change to their code does not flag the marks.
    """
    if row.override is None and not row.scores:
        return ""
    written = {each.name: each.written for each in result.questions if each.written is not None}
    if row.override is None and row.scores.keys() <= written.keys():
        return digest([written[name] for name in sorted(row.scores)])
    return result.digests.submission
