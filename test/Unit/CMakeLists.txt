# One folder for each library under test.
