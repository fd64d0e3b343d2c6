"""The board, and the HTML report."""
