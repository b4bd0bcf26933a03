import numpy as np
from numpy.typing import NDArray


def softmax(x: NDArray[np.float32]) -> dict[str, NDArray[np.float64]]:
    powers = np.exp(x.astype(np.float64) - x.max(axis=1, keepdims=True))
    return {"y": powers / powers.sum(axis=1, keepdims=True)}
