"""What each coding tool reads. A file for each, and the table that names them."""
