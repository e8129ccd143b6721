"""What other programs have noted about a file: XMP, Google Takeout's JSON and Picasa's ini."""
