import numpy as np
from numpy.typing import NDArray


def matmul(a: NDArray[np.float32], b: NDArray[np.float32]) -> dict[str, NDArray[np.float64]]:
    return {"c": a.astype(np.float64) @ b}
