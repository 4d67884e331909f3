"""Following bash on paper: which commands would run, where, and with which arguments."""
