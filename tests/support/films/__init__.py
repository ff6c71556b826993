"""Test films made from photos of real cards and real cloth. They share no code with the simulator.

`cutouts` takes the cards from the photos, `dealer` moves them, `lens` films them, and `scoring`
gives the film to the tracker.
"""
