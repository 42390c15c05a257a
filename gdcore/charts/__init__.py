"""Altair charts, and the scenes and frames that fill them.

A chart holds no data. Its marks read two Vega parameters: `scene`, which is fixed for a run, and `frame`, which is
one moment of it. In the dashboard the player feeds both; `still` fixes them for a notebook or a file.
"""
