"""Task descriptions in overview papers."""
