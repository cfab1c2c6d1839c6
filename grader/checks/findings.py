"""Lists the ways in which an answer can fail a check."""

from grader.model.findings import Audience, Code


class CheckCode(Code):
    """Why a check failed. `{at}` is empty, or says where in the result, as in " at position `[0]`"."""

    WRONG_VALUE = Audience.STUDENT, "The result is not right{at}."
    NOT_A_NUMBER = Audience.STUDENT, "The result is NaN (not a number){at}."
    WRONG_MEMBERS = Audience.STUDENT, "Wrong value{at}: {missing} missing and {extra} unexpected."
    WRONG_KEYS = Audience.STUDENT, "Wrong keys{at}: {missing} missing and {extra} unexpected."
    WRONG_TYPE = Audience.STUDENT, "Wrong type{at}: expected {expected}, got {got}."
    NO_RETURN = (
        Audience.STUDENT,
        "Wrong type: expected {expected}, got None. Does your code return `None` here, or is a `return` missing?",
    )
    OBJECT_FOR_DATA = Audience.STUDENT, "Wrong type: expected plain data, got an object."
    WRONG_NESTING = Audience.STUDENT, "Wrong shape{at}: expected {expected}, got {got}."
    WRONG_LENGTH = Audience.STUDENT, "Wrong shape{at}: expected length {expected}, got {got}."
    WRONG_ROW_COUNT = Audience.STUDENT, "Wrong shape{at}: expected {expected} rows, got {got}."
    NOT_COMPARABLE = Audience.STUDENT, "Cannot compare {expected}{at}."
    TOO_LARGE = Audience.STUDENT, "The result is too large, or contains itself."
    FAR_FROM_MEAN = Audience.STUDENT, "Over {trials:,} trials, chance cannot explain a result this far off."

    WRONG_COLUMNS = Audience.STUDENT, "Wrong columns{at}: missing {missing}; unexpected {extra}."
    MISSING_COLUMNS = Audience.STUDENT, "Wrong columns{at}: missing {names}."
    EXTRA_COLUMNS = Audience.STUDENT, "Wrong columns{at}: unexpected {names}."
    COLUMN_IN_LABELS = Audience.STUDENT, "Wrong columns{at}: {names} should be a column, not the row labels."
    LABELS_IN_COLUMN = Audience.STUDENT, "Wrong columns{at}: {names} should be the row labels, not a column."
    WRONG_COLUMN_ORDER = Audience.STUDENT, "Wrong order{at}: the columns have the right names, in another order."
    WRONG_ROW_ORDER = (
        Audience.STUDENT,
        "Wrong order{at}: these are the right rows, but row {row} (counting from 0) is the first out of place.",
    )
    WRONG_ROW_LABELS = Audience.STUDENT, "Wrong row labels{at}, first in row {row} (counting from 0)."
    WRONG_CELL = Audience.STUDENT, "Wrong value{at}, first in {place} (counting from 0)."
    MISSING_CELL = Audience.STUDENT, "Missing value{at}, first in {place} (counting from 0)."
    WRONG_CELL_TYPE = Audience.STUDENT, "Wrong type{at} in {place} (counting from 0): expected {expected}, got {got}."

    SHOULD_RAISE = Audience.STUDENT, "This should raise {exception}."
    DID_NOT_RAISE = Audience.STUDENT, "No exception was raised."
    RAISED = Audience.STUDENT, "It raised {exception}"
    NOT_FINISHED = (
        Audience.STUDENT,
        "It raised NotImplementedError: this answer, or code that it calls, is not finished.",
    )

    AUTHORS_MESSAGE = Audience.STUDENT, "{message}"
    DOES_NOT_HOLD = Audience.STUDENT, "This does not hold for your answer."
    CHECK_RAISED = Audience.STUDENT, "What came back could not be checked ({exception}). Look at its type and size."
    CHECK_TOO_SLOW = (
        Audience.STUDENT,
        "What came back could not be checked (it took too long). Look at its type and size.",
    )
