"""Given a seed and a size, prints one input."""

import random
import sys

seed, size = int(sys.argv[1]), int(sys.argv[2])
print(random.Random(seed).randint(1, min(10**9, size**5)))
