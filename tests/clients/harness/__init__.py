"""Drives real agents against a scripted model.

Every agent shares `isolation`, `scratch`, `script` and `server`. Each has a driver of its own, such as
`claude_code`, which knows its command line and its model's API.
"""
