"""Lists what can be said of one test of a suite."""

from grader.model.findings import Audience, Code


class SuiteCode(Code):
    TEST_FAILED = Audience.STUDENT, "The test did not pass."
    TEST_FAILED_AFTER = Audience.STUDENT, "The test did not pass. This is the last that it asked of your code."
    PUBLIC_TEST_FAILED = Audience.STUDENT, "{reason}"
    RAISED = Audience.STUDENT, "Your code raised {exception}"
    NAME_MISSING = Audience.STUDENT, "The test needs `{name}`, which your code does not define."
    NOT_DEFINED = Audience.STUDENT, "The test uses something that your code does not define: {exception}"
    ALWAYS_EQUAL = Audience.STUDENT, "Your object claims to be equal to anything."
    TOO_MANY_CALLS = Audience.STUDENT, "The test does not come to an end with your code."
    TOO_MANY_FILES = Audience.STUDENT, "Your code wrote more files than the grader permits."
    UNSAFE = Audience.STUDENT, "Your code led the test to do something that the grader does not permit."
    UNREADABLE = Audience.STUDENT, "Your code gave the test a value that the grader cannot read."
    TEST_STOPPED = Audience.STUDENT, "Your code {how}."
    TEST_NOT_REACHED = (
        Audience.STUDENT,
        "This test was not run, since earlier ones used up the question's {seconds:g} s.",
    )
    TEST_NOT_RUN = Audience.STUDENT, "This test could not be run on your code."
