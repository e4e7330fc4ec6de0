"""The functions of `fmm3dpy` 2.1, with its keywords, shapes and results.

Points run along the last axis of every array, and `nd` sets along the first.

>>> import numpy as np, farfield.fmm3d as fmm3dpy
>>> line = np.array([[0, 1, 10], [0, 0, 0], [0, 0, 0]])
>>> out = fmm3dpy.lfmm3d(eps=1e-6, sources=line, charges=np.ones(3), pg=2)
>>> (4 * np.pi * out.pot).round(4), out.grad.shape
(array([1.1   , 1.1111, 0.2111]), (3, 3))
"""

from farfield.fmm3d._maxwell import em3ddir, emfmm3d
from farfield.fmm3d._output import Output, comperr
from farfield.fmm3d._scalar import h3ddir, hfmm3d, l3ddir, lfmm3d
from farfield.fmm3d._stokes import st3ddir, stfmm3d

__all__ = [
    "Output",
    "comperr",
    "em3ddir",
    "emfmm3d",
    "h3ddir",
    "hfmm3d",
    "l3ddir",
    "lfmm3d",
    "st3ddir",
    "stfmm3d",
]
