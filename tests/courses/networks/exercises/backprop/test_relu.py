"""# Testing a layer

Write tests of `relu`. They must pass on a correct one, and each wrong version that they catch earns points.
"""

import numpy as np
from layers import relu
