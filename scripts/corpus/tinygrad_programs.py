"""Tensor programs for gen_tinygrad.py. `tensor(*shape)` makes an input."""

from collections.abc import Callable

from tinygrad import Tensor

Input = Callable[..., Tensor]


def matmul(tensor: Input, n: int) -> Tensor:
    return tensor(n, n).matmul(tensor(n, n), dtype="float32")


def conv(tensor: Input, channels: int, size: int) -> Tensor:
    return tensor(16, channels, 56, 56).conv2d(tensor(channels, channels, size, size), padding=size // 2).relu()


def attention(tensor: Input, length: int) -> Tensor:
    return tensor(4, 8, length, 64).scaled_dot_product_attention(tensor(4, 8, length, 64), tensor(4, 8, length, 64))


def feed_forward(tensor: Input, width: int) -> Tensor:
    return (tensor(512, width) @ tensor(width, 4 * width) + tensor(4 * width)).gelu()


def layer_norm(tensor: Input, width: int) -> Tensor:
    return tensor(2048, width).layernorm() * tensor(width) + tensor(width)


def max_pool(tensor: Input, size: int) -> Tensor:
    return tensor(32, 64, 112, 112).max_pool2d(size, stride=2, padding=1)


def rotate(tensor: Input, width: int) -> Tensor:
    angle = tensor(4096, width)
    return tensor(4096, width) * angle.cos() + tensor(4096, width) * angle.sin()
