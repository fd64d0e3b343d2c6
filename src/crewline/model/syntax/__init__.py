"""The syntax of the files that people write: YAML, front matter and templates."""
