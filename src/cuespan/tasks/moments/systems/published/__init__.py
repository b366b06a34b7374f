"""The systems of CLPsych 2022 Task A (Tsakalidis et al., section 7), and one later system."""
