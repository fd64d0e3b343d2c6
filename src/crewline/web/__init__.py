"""The board, and a run as one HTML file."""
