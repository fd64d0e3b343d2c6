"""Talks to GitHub, GitLab and Gitea through one protocol, and waits for their CI."""
