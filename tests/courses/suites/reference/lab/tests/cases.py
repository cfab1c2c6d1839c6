OK_FORMAT = True
test = {
    "name": "cases",
    "points": 4,
    "suites": [{"cases": [{"code": ">>> squares(1)\n[1]"}, {"code": ">>> sum_of_squares(3) == 14\nTrue"}]}],
}
