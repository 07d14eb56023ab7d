"""A backend that turns the network into operations for `machine.py`, for a batch of one.

A tensor here is an array of addresses, so NumPy works out every reshape and slice, and those cost nothing to run.
"""

import math
import weakref
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from ...engine.arrays import Floats, Ints
from . import machine
from .vectors import LANES

CACHE_LINE = 64  # bytes


def aligned_floats(size: int) -> Floats:
    """Zeros that begin on a cache line, with room to read one vector past their end."""
    room = np.zeros(size + LANES + CACHE_LINE // 4, np.float32)
    return room[-room.ctypes.data % CACHE_LINE // 4 :][: size + LANES]


def whole_vectors(size: int) -> int:
    return -(-size // LANES) * LANES


class Block:
    """A stretch of scratch memory. It is free for another tensor once none refers to it."""

    def __init__(self, start: int) -> None:
        self.start = start


class Program:
    """The operations so far, with their constants."""

    def __init__(self, weights: Mapping[str, Floats], observation_size: int) -> None:
        self.operations: list[list[int]] = []
        self.indices: list[int] = []  # for gathering
        self.scratch_size = 0
        self.weight_addresses: dict[str, Ints] = {}  # among the constants
        self._weights = weights
        self._constants: list[Floats] = []
        self._constants_size = 0
        self._in_use: dict[int, int] = {}  # the size of each block, by its start
        self._latest: weakref.ref[Block] | None = None  # what the last operation wrote, if it may still be amended
        self.observation = self.new((1, observation_size))
        self.zero = self.constant(np.array(0, np.float32))
        self.one = self.constant(np.array(1, np.float32))
        self._no_bounds = self._bounds(-np.inf, np.inf)

    def constants(self) -> Floats:
        joined = aligned_floats(self._constants_size)
        joined[: self._constants_size] = np.concatenate(self._constants)
        return joined

    def constant(self, values: Floats | Ints) -> "Tensor":
        if values.dtype == np.int64:  # indices, which only `index_select` reads
            return Tensor(self, values.astype(np.int64), None)
        if values.ndim == 0:  # A number is stored as a whole vector.
            return self.constant(np.full(LANES, values, np.float32)).narrow(0, 0, 1).reshape(())
        rows = values.reshape(-1, values.shape[-1])
        padded = np.zeros((len(rows), whole_vectors(rows.shape[1])), np.float32)
        padded[:, : rows.shape[1]] = rows
        addresses = _addresses(self._constants_size, values.shape)
        self._constants.append(padded.ravel())
        self._constants_size += padded.size
        return Tensor(self, addresses, None)

    def cat(self, tensors: Sequence["Tensor"], axis: int) -> "Tensor":
        """Pieces are copied from left to right, so each overwrites what the one before it spilled."""
        shape = list(tensors[0].shape)
        shape[axis] = sum(tensor.shape[axis] for tensor in tensors)
        out = self.new(tuple(shape), spill=LANES)
        start = 0
        for tensor in tensors:
            self.lanewise(tensor, self.one, self.zero, out.narrow(axis, start, tensor.shape[axis]))
            start += tensor.shape[axis]
        self._latest = None
        return out

    def linear(self, layer: str, inputs: "Tensor") -> "Tensor":
        return self.product(inputs, self._transposed(f"{layer}.weight"), self._transposed(f"{layer}.bias"))

    def new(self, shape: tuple[int, ...], spill: int = 0) -> "Tensor":
        """Room for a tensor, in the first gap that fits, with each row padded to whole vectors."""
        size = math.prod(shape[:-1]) * whole_vectors(shape[-1] + spill)
        start = 0
        for other, other_size in sorted(self._in_use.items()):
            if start + size <= other:
                break
            start = other + other_size
        block = Block(start)
        self._in_use[start] = size
        weakref.finalize(block, self._in_use.pop, start)
        self.scratch_size = max(self.scratch_size, start + size)
        return Tensor(self, _addresses(start, shape, spill), block)

    def lanewise(self, left: "Tensor", right: "Tensor", addend: "Tensor", out: "Tensor | None" = None) -> "Tensor":
        shape = np.broadcast_shapes(left.shape, right.shape, addend.shape)
        operands = [self._in_rows(tensor.broadcast(shape)) for tensor in (left, right, addend)]
        out = out or self.new(shape)
        self._note(machine.LANEWISE, out, *operands)
        return out

    def product(self, left: "Tensor", right: "Tensor", addend: "Tensor") -> "Tensor":
        """The batch is of one, so any leading axes are only further rows."""
        if left.place() is None:
            left = self._gathered(left)
        right = self._in_rows(right)
        out = self.new((*np.broadcast_shapes(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-1]))
        self._note(machine.PRODUCT, out, left, right, addend.broadcast(out.shape), inner=left.shape[-1])
        return out

    def add_in_place(self, tensor: "Tensor", addend: "Tensor") -> "Tensor":
        """Where it can, the operation that wrote the tensor does the adding too."""
        place = addend.broadcast(tensor.shape).place()
        zero = self.zero.broadcast(tensor.shape).place()
        is_open = self._was_just_written(tensor) and self.operations[-1][machine.ADDEND :] == zero
        # A block that was in use before that operation cannot be the one that it writes to.
        if is_open and place is not None and place[machine.COLUMN_STRIDE] == 1:
            self.operations[-1][machine.ADDEND :] = place
            return tensor
        return tensor + addend

    def clamp_in_place(self, tensor: "Tensor", lowest: float, highest: float) -> "Tensor":
        """Likewise."""
        if not self._was_just_written(tensor):
            tensor = tensor + self.zero
        self.operations[-1][machine.BOUNDS] = self._bounds(lowest, highest)
        self._latest = None
        return tensor

    def _transposed(self, name: str) -> "Tensor":
        weights = self.constant(self._weights[name].T)
        self.weight_addresses[name] = weights.addresses.T
        return weights

    def _was_just_written(self, tensor: "Tensor") -> bool:
        return self._latest is not None and tensor.block is not None and self._latest() is tensor.block

    def _bounds(self, lowest: float, highest: float) -> int:
        return int(self.constant(np.array([lowest, highest], np.float32)).addresses[0])

    def _in_rows(self, tensor: "Tensor") -> "Tensor":
        """The tensor as vectors can read it: in rows of neighbours, or as one constant number."""
        place = tensor.place()
        is_number = place is not None and place[machine.IS_CONSTANT] and not any(place[machine.ROW_STRIDE :])
        is_readable = place is not None and (is_number or place[machine.COLUMN_STRIDE] == 1)
        return tensor if is_readable else self._gathered(tensor)

    def _gathered(self, tensor: "Tensor") -> "Tensor":
        out = self.new(tensor.shape)
        source = tensor.with_addresses(np.zeros((1, 1), np.int64))
        self._note(machine.GATHER, out, source, source, source, inner=len(self.indices))
        self.indices += tensor.addresses.ravel().tolist()
        return out

    def _note(self, code: int, out: "Tensor", *operands: "Tensor", inner: int = 0) -> None:
        places = [tensor.place() or [] for tensor in (out, *operands)]
        _, start, stride, _ = places[0]
        operation = [code, math.prod(out.shape[:-1]), out.shape[-1], inner, self._no_bounds, start, stride]
        self.operations.append(operation + [number for place in places[1:] for number in place])
        self._latest = None if code == machine.GATHER or out.block is None else weakref.ref(out.block)


def _addresses(start: int, shape: tuple[int, ...], spill: int = 0) -> Ints:
    rows = np.arange(math.prod(shape[:-1]))[:, None] * whole_vectors(shape[-1] + spill)
    return (start + rows + np.arange(shape[-1])).reshape(shape)


class Tensor:
    """Addresses among the constants, or in a block of scratch memory."""

    def __init__(self, program: Program, addresses: Ints, block: Block | None) -> None:
        self.addresses = addresses
        self.shape: tuple[int, ...] = addresses.shape
        self._program = program
        self.block = block

    def with_addresses(self, addresses: Ints) -> "Tensor":
        return Tensor(self._program, addresses, self.block)

    def place(self) -> list[int] | None:
        """Where the tensor is as a matrix with even strides; None if it has none."""
        matrix = self.addresses.reshape(-1, self.shape[-1])
        rows, columns = matrix.shape
        start = int(matrix[0, 0])
        row_stride = int(matrix[1, 0]) - start if rows > 1 else 0
        column_stride = int(matrix[0, 1]) - start if columns > 1 else 1
        if (matrix != start + np.arange(rows)[:, None] * row_stride + np.arange(columns) * column_stride).any():
            return None
        return [self.block is None, start, row_stride, column_stride]

    def broadcast(self, shape: tuple[int, ...]) -> "Tensor":
        return self.with_addresses(np.broadcast_to(self.addresses, shape))

    def __add__(self, other: Self) -> "Tensor":
        return self._program.lanewise(self, self._program.one, other)

    def __mul__(self, other: Self) -> "Tensor":
        return self._program.lanewise(self, other, self._program.zero)

    def __matmul__(self, other: Self) -> "Tensor":
        return self._program.product(self, other, self._program.zero)

    def reshape(self, shape: Sequence[int]) -> "Tensor":
        return self.with_addresses(self.addresses.reshape(shape))

    def permute(self, axes: Sequence[int]) -> "Tensor":
        return self.with_addresses(self.addresses.transpose(axes))

    def narrow(self, axis: int, start: int, length: int) -> "Tensor":
        return self.with_addresses(self.addresses.take(range(start, start + length), axis))

    def index_select(self, axis: int, indices: Self) -> "Tensor":
        return self.with_addresses(self.addresses.take(indices.addresses, axis))

    def add_(self, other: Self) -> "Tensor":
        return self._program.add_in_place(self, other)

    def clamp_(self, lowest: float, highest: float) -> "Tensor":
        return self._program.clamp_in_place(self, lowest, highest)

    def relu_(self) -> "Tensor":
        return self.clamp_(0, np.inf)

    def sum(self, axis: int) -> "Tensor":
        """A product with a row of ones."""
        terms = np.moveaxis(self.addresses, axis, 0)
        ones = self._program.constant(np.ones((1, len(terms)), np.float32))
        return (ones @ self.with_addresses(terms.reshape(len(terms), -1))).reshape(terms.shape[1:])
