"""Starts, watches and ends the processes that run student code.

There is one way in. `opening.open_sandbox` gives the best sandbox that the machine allows, and a
`session.GuestSession` runs one submission in it:

    with open_sandbox("required", secrets, limits, lambda: setup) as sandbox:
        with closing(GuestSession(sandbox, sources, files, LimitWatcher(limits, {}))) as session:
            loaded = session.load()
"""
