"""What each usual slip keeps of a question's points, and the slips that several questions share."""

import math

ROUNDING = WRONG_ORDER = OFF_BY_ONE = 0.7
WRONG_BASE = POWER_FORM = 0.6
WRONG_FACTOR = 0.6  # in front of the bound, as in 1/δ for 2/δ
WRONG_STEP = 0.5  # a lost sign, root or square, or a constant lost from the exponent


def rounding_slips(question, threshold):
    """Adds each wrong way to make a sample size of `threshold`, which takes the question's arguments."""

    @question.mistake("Rounding down leaves the sample just too small for the bound.", credit=ROUNDING)
    def rounded_down(*case):
        return math.floor(threshold(*case))

    @question.mistake("The nearest whole number may leave the sample just too small for the bound.", credit=ROUNDING)
    def rounded_to_nearest(*case):
        return round(threshold(*case))

    @question.mistake("A sample size is a whole number.", credit=ROUNDING)
    def not_rounded(*case):
        return threshold(*case)


def logarithm_slips(question, formula):
    """Adds the wrong bases. `formula` takes a logarithm function, and then the question's arguments."""

    @question.mistake("ln is the natural logarithm, not the one to base 10.", credit=WRONG_BASE)
    def base_ten(*case):
        return formula(math.log10, *case)

    @question.mistake("ln is the natural logarithm, not the one to base 2.", credit=WRONG_BASE)
    def base_two(*case):
        return formula(math.log2, *case)
