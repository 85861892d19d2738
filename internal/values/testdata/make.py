"""Writes the .npy fixtures with NumPy itself. Run it in this folder."""

import numpy as np


def save(name, array, version=(1, 0)):
    with open(name + ".npy", "wb") as f:
        np.lib.format.write_array(f, array, version)


matrix = np.array([[1.5, -0.25, 3], [np.inf, np.nan, -0.0]])
save("f2", matrix.astype("<f2"))
save("f4", matrix.astype("<f4"))
save("f8", matrix.astype("<f8"))
save("f4-big-v2", matrix.astype(">f4"), (2, 0))
save("f2-big-fortran-v3", np.asfortranarray(matrix.astype(">f2")), (3, 0))
save("i2-fortran-rank3", np.asfortranarray(np.arange(-12, 12, dtype="<i2").reshape(2, 3, 4)))
save("i4", np.array([-(2**31), 2**31 - 1], "<i4"))
save("i8", np.array([-(2**63), 2**60 + 2**36 + 1], "<i8"))
save("u8-big", np.array([2**64 - 1], ">u8"))
save("u1", np.array([0, 255], "u1"))
save("bool", np.array([True, False]))
save("scalar", np.array(1 + 2**-11 + 2**-40))
save("empty", np.zeros((0, 3), "<f4"))
save("complex", np.array([1j]))
save("structured", np.zeros(1, [("x", "<f4")]))
