"""The board's pages and forms. They only read the journal and call `runs/`."""
