"""Reports: the same exhibits as PowerPoint, HTML or Excel."""
