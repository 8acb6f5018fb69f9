"""What every stage needs: errors, units, names, files and settings."""
