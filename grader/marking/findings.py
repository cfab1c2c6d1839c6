"""Lists what a class run can notice, beyond the findings of grading."""

from grader.model.findings import Audience, Code


class ReviewCode(Code):
    """A reason for a TA to look at one student's score."""

    # About the verdict.
    STOPPED_AT_LIMIT = Audience.TA, "It ran out of time or memory in {questions}, which lost {points} points."
    LOAD_FAILURE = Audience.TA, "Code that did not load cost {points} points, in {questions}."
    SPREAD_FROM_ANSWER = Audience.TA, "{points} points were lost in {name} and answers that use it: {questions}."
    SAME_ACCIDENT = Audience.TA, "{points} points were lost in one way ({kind}), in {questions}."

    # About the attempts.
    EARLIER_ATTEMPT_COUNTS = (
        Audience.TA,
        "An earlier attempt ({label}) counts: after the late penalty it earns {score}, and the latest earns {latest}.",
    )
    EARLIER_ATTEMPT_BETTER = (
        Audience.TA,
        "The latest attempt counts and earns {latest}, but an earlier attempt ({label}) would earn {score}.",
    )
    ATTEMPT_LEFT = (
        Audience.TA,
        "The attempt of {label}, which counted and earned {score}, is no longer in the download. "
        "Download all attempts, or enter an override.",
    )

    # About the TA's own entries.
    MARK_OVERTAKEN = (
        Audience.TA,
        "A regrade has overtaken the mark of {mark} for {name}, so its {score} counts. Its remarks are not shown.",
    )
    POINTS_CHANGED = (
        Audience.TA,
        "Its mark for {name} was made out of {then}, and now counts as {mark} out of {now}. Change it, or confirm it.",
    )
    OVERRIDE_OVERTAKEN = Audience.TA, "The override of {override} still counts, but a regrade would now give {score}."
    CHANGED_AFTER_MARKING = (
        Audience.TA,
        "The work changed after it was marked in marks.csv. To confirm, edit the mark or the comment.",
    )
    MARKS_WITHOUT_WORK = (
        Audience.TA,
        "Its marks in marks.csv do not count, as nothing could be read. Enter an override.",
    )
    CHANGED_AFTER_ENTRY = Audience.TA, "The work changed after its {column} was entered, which still counts."
    CHANGED_AFTER_APP_MARK = (
        Audience.TA,
        "The work changed after its mark for {name} was entered, which still counts. To confirm, save it again.",
    )

    # About decisions that disagree. Each keeps the score blank, and cannot be settled by `checked`.
    CONFLICT = Audience.TA, "The entries for {name} disagree (from {sides}). Keep one of them."
    ITEM_CONFLICT = Audience.TA, "TAs disagree about a rubric item that its {name} has. Keep one of them."
    ITEM_MISSING = Audience.TA, "Its mark for {name} has a rubric item that is not in marking/. Copy all those files."
    UNUSABLE_ENTRY = Audience.TA, "Its {column} cannot be used: {reason}. Change it, or clear it."
    BONUS_AND_OVERRIDE = Audience.TA, "It has both an override and a bonus, which would not count. Keep one of them."

    # About the time.
    NO_TIME = Audience.TA, "{table} has no time for it."
    TIME_UNCHANGED = (
        Audience.TA,
        "The work changed, but its time in the {source} did not. Give a newer {source}, or enter days_late.",
    )
    LATE_BUT_ON_TIME = (
        Audience.TA,
        "The platform flags it as late, but the table of times has {time}, which is on time. "
        "Correct the table, or enter days_late.",
    )
    FAR_FROM_DEADLINE = Audience.TA, "Its time, {time}, is months from the due date. Check the year of both."
    HANDED_IN_AGAIN = (
        Audience.TA,
        "It was handed in again since the download, at {time}; download again. "
        "The work that was graded keeps its own time.",
    )
    TIME_CHANGED = (
        Audience.TA,
        "The {source} now has {time} for the same work, which keeps its time of {known}. If it was handed in again, "
        "download again; if the {source} is old, give a newer one; if the new time is a correction, enter days_late.",
    )
    TIME_GONE = (
        Audience.TA,
        "The {source} no longer has a time for it, so it keeps its time of {known}. "
        "Give a newer {source}, or enter days_late.",
    )
    NO_TIME_IN_ROW = (
        Audience.TA,
        "Its row in the grade file shows no submission, or no time that can be read, so it is not charged as late. "
        "Give a newer grade file, or enter days_late.",
    )

    # About the download.
    FROM_PLATFORM = Audience.TA, "{doubt}"
