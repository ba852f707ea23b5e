"""Drives real agents against a scripted model.

`isolation`, `scratch`, `script` and `server` are the same for every agent. Each module in `apis` plays a
script over one model API, and each in `drivers` knows one agent's command line, tools and plugins.
"""
