"""Where results are kept, and the `Results` object that reads them."""
