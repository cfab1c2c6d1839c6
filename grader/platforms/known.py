"""The platforms, in the order in which they are tried."""

from grader.platforms.blackboard import Blackboard
from grader.platforms.brightspace import Brightspace
from grader.platforms.canvas import Canvas
from grader.platforms.moodle import Moodle
from grader.platforms.nbgrader import Nbgrader
from grader.platforms.plain import Plain
from grader.platforms.platform import Platform

PLAIN = Plain()
PLATFORMS: tuple[Platform, ...] = (Moodle(), Blackboard(), Brightspace(), Canvas(), Nbgrader(), PLAIN)
