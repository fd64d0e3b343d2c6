"""The user's repository: its objects, commits, branches and remotes."""
