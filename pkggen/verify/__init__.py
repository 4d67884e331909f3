"""Installing built packages in a scratch root, and finding what their users would report.

A target's module here installs, and knows its distribution. The checks are the same for all.
"""
