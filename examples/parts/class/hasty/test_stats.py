import unittest

from stats import largest, mean


class Stats(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(mean([1, 2]), 1.5)

    def test_largest(self):
        self.assertEqual(largest([1, 2]), 2)

    def test_empty(self):
        self.assertEqual(mean([]), 0)
