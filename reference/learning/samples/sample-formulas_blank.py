import math


def consistent_failure_bound(m, epsilon, h_size):
    return math.exp(-m * epsilon * h_size)


def consistent_sample_size(epsilon, h_size, delta):
    return math.ceil((math.log(h_size) - math.log(delta)) / epsilon)


def consistent_error_bound(m, h_size, delta):
    confidence = 1 - delta
    return (math.log(h_size) + math.log(confidence)) / m


doubles_the_sample = "c"

why_choosing_misleads = r"""Hoeffding's inequality is about a hypothesis that is **fixed before** the sample is drawn.
The best coin is picked *because of* its flips, so they are no longer a fair sample of it.

The union bound covers all the coins at once:

$$P\left(\max_{h \in H} |\hat R(h) - R(h)| > \epsilon\right) \le 2|H| e^{-2m\epsilon^2}$$

So the radius grows to $\sqrt{\frac{\ln|H| + \ln(2/\delta)}{2m}}$, which holds for whichever coin we choose."""
