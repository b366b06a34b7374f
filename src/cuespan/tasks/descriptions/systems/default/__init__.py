"""The default system: shortlist, rerank, extend and trim.

Stored models hold a weight per feature, so the features here are part of the model format. To
change one, raise ``REVISION`` and keep the old form for older folders, as ``first_revision`` does.
"""
