import unittest

from stats import largest, mean


class Stats(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(mean([1, 2]), 1.5)

    def test_largest(self):
        self.assertEqual(largest([3, 9, 4]), 9)

    def test_negative(self):
        self.assertEqual(largest([-3, -1]), -1)
