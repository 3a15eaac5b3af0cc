"""The verdict: what the tests of a comparison allow to be said, in plain words."""
