"""From bytes to tables: delimited text, ARFF, workbooks, downloads and tables of scores."""
