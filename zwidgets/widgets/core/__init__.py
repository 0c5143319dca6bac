"""What every explorer is built from."""
