"""What every part needs: records, settings, errors, limits, the terminal and files."""
