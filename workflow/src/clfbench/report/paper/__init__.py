"""The paper kit: tables, numbers, methods and references for a manuscript."""
