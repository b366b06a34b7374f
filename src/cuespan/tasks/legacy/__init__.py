"""What stored models need of release 0.1.0: its affect encoder's pooling, and its detector.

A model keeps its answers, so nothing here may change. It is imported only when such a model loads.
"""
