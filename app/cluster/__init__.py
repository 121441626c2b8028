"""The graphs on Aegra, under the rules of `owlsmith serve`. Only worker.py and database.py need Aegra."""
