"""The default system: shortlist, rerank, extend and trim.

Stored models hold a weight per feature, so the features here are part of the model format. To
change one, keep the old form for folders of the old format version.
"""
