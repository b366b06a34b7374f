"""The filter that predicts which timelines are worth annotating."""
