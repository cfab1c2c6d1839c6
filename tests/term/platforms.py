"""Names a class's files, and lays out its grade file, as each platform does."""

import re

from term.classes import DUE, GROUPS, MINUTE


class Platform:
    """A plain folder with a roster and a table of times. Each subclass says how a real platform differs."""

    name = "plain"
    has_groups = has_attempts = has_own_due = can_excuse = caps_bonus = False
    comment_title = None
    has_times_table = True
    encoding, delimiter, extension = "utf-8", ",", "csv"

    def row_id(self, person):
        """The id in the grade file. One may be the start of another, as sample1 is of sample10."""
        return f"sample{person.number}"

    def gradebook_id(self, person):
        """An id that only this person's row has."""
        return self.row_id(person)

    def student(self, work):
        """The id in the download, and so in scores.csv and marks.csv."""
        return self.row_id(work.members[0])

    def matched_rows(self, work, sample):
        """The people whose rows the download alone identifies."""
        return work.members

    def possible_rows(self, work, sample):
        """The people whose work this could be, for all that the download says."""
        return work.members

    def path(self, work, attempt, file):
        return f"{self.student(work)}/{file}"

    def score_title(self, sample):
        return "score"

    def other_assignment(self):
        """The title of a column that the filled-in file leaves out, if there is one."""
        return None

    def top_rows(self, sample):
        return []

    def row(self, person, sample):
        return {
            "id": self.row_id(person),
            "name": person.name,
            "score": person.cell,
            "max_score": str(sample.column_points),
            "remark": f'Seat {person.number}, "left"',
        }


class Canvas(Platform):
    name = "canvas"
    can_excuse = True

    def row_id(self, person):
        return str(1000 + person.number)

    def gradebook_id(self, person):
        return f"sample{person.number}"

    def path(self, work, attempt, file):
        person = work.members[0]
        name = re.sub(r"\W", "", (person.last + person.first).lower())
        return f"{name}{'_LATE' * (attempt.time > DUE)}_{self.student(work)}_{70000 + person.number}_{file}"

    def score_title(self, sample):
        return "HW 1 (5501)"

    def other_assignment(self):
        return "Quiz (5500)"

    def top_rows(self, sample):
        return [["    Points Possible", "", "", "", "", "5.00", f"{sample.column_points}.00"]]

    def row(self, person, sample):
        return {
            "Student": f"{person.last}, {person.first}",
            "ID": self.row_id(person),
            "SIS User ID": str(1001 + person.number),  # a classmate's ID
            "SIS Login ID": f"sample{person.number}",
            "Section": "Section A",
            self.other_assignment(): "4.00",
            self.score_title(sample): "EX" if person.is_excused else person.cell,
        }


class CanvasGroups(Canvas):
    """A group's files carry one member's id."""

    name = "canvas-groups"
    has_groups = True

    def matched_rows(self, work, sample):
        return work.members[:1]

    def possible_rows(self, work, sample):
        return sample.people

    def path(self, work, attempt, file):
        person = work.members[0]
        return f"{re.sub(r'[^a-z0-9]', '', person.group.lower())}_{self.student(work)}_{70000 + person.number}_{file}"


class Moodle(Platform):
    name = "moodle"
    has_own_due = can_excuse = caps_bonus = True
    comment_title = "Feedback comments"
    has_times_table = False
    encoding = "utf-8-sig"

    def row_id(self, person):
        return str(4200 + person.number)

    def path(self, work, attempt, file):
        return f"{work.members[0].name}_{self.student(work)}_assignsubmission_file/{file}"

    def score_title(self, sample):
        return "Grade"

    def row(self, person, sample):
        work = next((work for work in sample.works if person in work.members), None)
        return {
            "Identifier": f"Participant {self.row_id(person)}",
            "Full name": person.name,
            "Email address": f"sample{person.number}@example.com",
            "Status": "Submitted for grading" if work else "No submission",
            **({"Group": person.group} if self.has_groups else {}),
            "Grade": person.cell,
            "Maximum grade": f"{sample.column_points}.00",
            "Grade can be changed": "No" if person.is_excused else "Yes",
            "Due date": self._time(person.own_due or DUE),
            "Last modified (submission)": self._time(work.attempts[-1].time) if work else "-",
            "Last modified (grade)": "-",
            self.comment_title: person.comment,
        }

    def _time(self, time):
        return f"{time:%A}, {time.day} {time:%B %Y}, {time:%-I:%M %p}"


class MoodleGroups(Moodle):
    """A group's folder carries the group's own id, which here is also some participant's."""

    name = "moodle-groups"
    has_groups = True

    def student(self, work):
        return str(4203 + GROUPS.index(work.members[0].group))

    def path(self, work, attempt, file):
        return f"{re.sub('[&:]', '', work.members[0].group)}_{self.student(work)}_assignsubmission_file/{file}"


class Blackboard(Platform):
    name = "blackboard"
    has_attempts = True
    has_times_table = False
    encoding, delimiter, extension = "utf-16", "\t", "xls"

    def path(self, work, attempt, file):
        return f"HW 1_{self.student(work)}_attempt_{attempt.time + MINUTE / 2:%Y-%m-%d-%H-%M-%S}_{file}"

    def score_title(self, sample):
        return f"HW 1 [Total Pts: {sample.column_points} Score] |88012"

    def other_assignment(self):
        return "Quiz [Total Pts: 5 Score] |88011"

    def row(self, person, sample):
        return {
            "Last Name": person.last,
            "First Name": person.first,
            "Username": self.row_id(person),
            self.other_assignment(): "4.00",
            self.score_title(sample): person.cell,
        }


class Brightspace(Platform):
    """The download and the grade file share no id, so only a name that is unique can match."""

    name = "brightspace"
    has_attempts = True
    has_times_table = False

    def row_id(self, person):
        return f"N{person.number:07}"

    def student(self, work):
        return str(30000 + work.members[0].number)

    def matched_rows(self, work, sample):
        return work.members if self.possible_rows(work, sample) == work.members else []

    def possible_rows(self, work, sample):
        """A site may write the last name first."""
        name = work.members[0].name
        return [person for person in sample.people if name in (person.name, f"{person.last} {person.first}")]

    def path(self, work, attempt, file):
        return f"{self.student(work)}-8801 - {work.members[0].name} - {attempt.time:%b %-d, %Y %-I%M %p} - {file}"

    def score_title(self, sample):
        return f"HW 1 Points Grade <Numeric MaxPoints:{sample.column_points}>"

    def row(self, person, sample):
        return {
            "OrgDefinedId": f"#{self.row_id(person)}",
            "Last Name": person.last,
            "First Name": person.first,
            self.score_title(sample): person.cell,
            "End-of-Line Indicator": "#",
        }


class BrightspaceWithIds(Brightspace):
    """A site that puts the OrgDefinedId in each file's name."""

    name = "brightspace-ids"

    def possible_rows(self, work, sample):
        return work.members

    def path(self, work, attempt, file):
        person, time = work.members[0], f"{attempt.time:%-d %B, %Y %-I%M %p}"
        return f"{self.student(work)}-8801 - {self.row_id(person)} - {person.name}- {time} - {file}"


PLATFORMS = {
    kind.name: kind()
    for kind in (Platform, Canvas, CanvasGroups, Moodle, MoodleGroups, Blackboard, Brightspace, BrightspaceWithIds)
}
