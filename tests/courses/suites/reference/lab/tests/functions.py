from otter.test_files import test_case

OK_FORMAT = False
name = "functions"
points = 3


@test_case(points=2, hidden=True, name="Three squares")
def test_three(squares):
    assert squares(3) == [1, 4, 9]


@test_case()
def length(env, math):
    assert len(env["data"]) == math.floor(3.5)
