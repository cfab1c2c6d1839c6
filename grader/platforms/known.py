"""Lists the platforms in the order in which they are tried. The plain one accepts anything, so it comes last."""

from grader.platforms.blackboard import Blackboard
from grader.platforms.brightspace import Brightspace
from grader.platforms.canvas import Canvas
from grader.platforms.github import GitHubClassroom
from grader.platforms.moodle import Moodle
from grader.platforms.nbgrader import Nbgrader
from grader.platforms.plain import PlainPlatform
from grader.platforms.platform import Platform

PLAIN = PlainPlatform()
PLATFORMS: tuple[Platform, ...] = (
    Moodle(),
    Blackboard(),
    Brightspace(),
    Canvas(),
    Nbgrader(),
    GitHubClassroom(),
    PLAIN,
)
