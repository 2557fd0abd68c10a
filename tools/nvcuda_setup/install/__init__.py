"""What is installed, and the record that lets it be taken out again."""
