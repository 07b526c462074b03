"""The one loop that trains every network, and the files that it keeps."""
