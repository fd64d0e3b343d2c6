"""Writes the crew as each coding tool's own files, and imports such files into `.ai/`.

`kit` prepares the crew, a module in `tools` turns it into `outputs`, and `plan` decides which of those may be
written. The generated text must stay the same from release to release, or `sync --check` would report drift
after an upgrade.
"""
