import unittest

from greeting import greeting
from price import price


class AppTest(unittest.TestCase):
    def test_greeting(self):
        self.assertEqual(greeting("Ada"), "Hello, Ada!")

    def test_price(self):
        self.assertEqual(price(2.5), "$2.50")
