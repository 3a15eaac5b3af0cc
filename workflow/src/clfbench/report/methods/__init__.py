"""The methods text, written from what the study did. `text.py` puts its sentences in order."""
