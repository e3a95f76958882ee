# The tests run in a sandbox before the review. A draft that fails them goes back to the worker with
# their output, and costs no review. The worker never sees the test file itself.
name: Durations
task: |
  Write a Python function parse_duration(text) that returns a whole number of seconds.
  The text has hours, minutes and seconds in that order, such as "1h30m" or "45s". Each part is
  optional, but one must be there. Raise ValueError for anything else.
review_criteria: Has a docstring. Uses only the standard library. Is not written to suit particular inputs.
output_file: duration.py
escalate_to: claude:sonnet # For the last attempt.
check: python3 -m unittest
files:
  test_duration.py: |
    import unittest

    from duration import parse_duration


    class ParseDuration(unittest.TestCase):
        def test_valid(self):
            for text, seconds in {"45s": 45, "2m": 120, "1h30m": 5400, "1h5s": 3605, "0s": 0}.items():
                with self.subTest(text):
                    self.assertEqual(parse_duration(text), seconds)

        def test_invalid(self):
            for text in ["", "90", "h", "30m1h", "1h1h", "-5s", "1.5h", "5s later"]:
                with self.subTest(text), self.assertRaises(ValueError):
                    parse_duration(text)
