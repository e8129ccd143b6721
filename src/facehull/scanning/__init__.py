"""From files to described faces and tracks, in parallel."""
