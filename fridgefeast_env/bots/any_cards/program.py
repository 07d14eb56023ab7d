"""A backend that turns the network into operations for `machine.py`, for a batch of one.

A tensor here is an array of addresses, so NumPy works out every reshape and slice, and those cost nothing to run.
"""

import math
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


class Program:
    """The operations so far, with their constants. Each tensor has a block of addresses, which `schedule` moves."""

    def __init__(self, weights: Mapping[str, Floats], observation_size: int) -> None:
        self.operations: list[list[int]] = []
        self.indices: list[int] = []  # for gathering
        self.block_bounds = [0]  # where each block starts, and where the last one ends
        self.weight_addresses: dict[str, Ints] = {}  # among the constants
        self._weights = weights
        self._constants: list[Floats] = []
        self._constants_size = 0
        self._latest: int | None = None  # the block that the last operation wrote, if it may still be amended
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
        bias = self.constant(self._weights[f"{layer}.bias"])
        self.weight_addresses[f"{layer}.bias"] = bias.addresses
        inputs = self._with_a_unit_stride(inputs)
        out = self.new((*inputs.shape[:-1], *bias.shape))
        weights = self._in_panels(f"{layer}.weight")
        self._note(machine.PRODUCT, out, inputs.place(), weights, bias.broadcast(out.shape).place(), inputs.shape[-1])
        return out

    def new(self, shape: tuple[int, ...], spill: int = 0) -> "Tensor":
        """Room for a tensor, with each row padded to whole vectors."""
        start = self.block_bounds[-1]
        self.block_bounds.append(start + math.prod(shape[:-1]) * whole_vectors(shape[-1] + spill))
        return Tensor(self, _addresses(start, shape, spill), start)

    def lanewise(self, left: "Tensor", right: "Tensor", addend: "Tensor", out: "Tensor | None" = None) -> "Tensor":
        shape = np.broadcast_shapes(left.shape, right.shape, addend.shape)
        left, right, addend = (self._in_rows(tensor.broadcast(shape)) for tensor in (left, right, addend))
        out = out or self.new(shape)
        self._note(machine.LANEWISE, out, left.place(), right.place(), addend.place())
        return out

    def product(self, left: "Tensor", right: "Tensor", addend: "Tensor") -> "Tensor":
        """The batch is of one, so any leading axes are only further rows."""
        left = self._with_a_unit_stride(left)
        right = self._in_rows(right)
        out = self.new((*np.broadcast_shapes(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-1]))
        self._note(
            machine.PRODUCT, out, left.place(), right.place(), addend.broadcast(out.shape).place(), left.shape[-1]
        )
        return out

    def add_in_place(self, tensor: "Tensor", addend: "Tensor") -> "Tensor":
        """Where it can, the operation that wrote the tensor does the adding too."""
        place = addend.broadcast(tensor.shape).place()
        zero = self.zero.broadcast(tensor.shape).place()
        is_open = self._was_just_written(tensor) and self.operations[-1][machine.ADDEND :] == zero
        if is_open and place and place[machine.COLUMN_STRIDE] == 1:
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

    def _in_panels(self, name: str) -> list[int]:
        """Store a layer's weights in the order in which a product reads them: `LANES` outputs at a time, by input."""
        outputs, inputs = self._weights[name].shape
        padded = np.zeros((whole_vectors(outputs), inputs), np.float32)
        padded[:outputs] = self._weights[name]
        panels = self.constant(padded.reshape(-1, LANES, inputs).transpose(0, 2, 1)).addresses
        self.weight_addresses[name] = panels.transpose(0, 2, 1).reshape(-1, inputs)[:outputs]
        return [machine.CONSTANTS, int(panels[0, 0, 0]), LANES, inputs]

    def _was_just_written(self, tensor: "Tensor") -> bool:
        return tensor.block is not None and tensor.block == self._latest

    def _bounds(self, lowest: float, highest: float) -> int:
        return int(self.constant(np.array([lowest, highest], np.float32)).addresses[0])

    def _in_rows(self, tensor: "Tensor") -> "Tensor":
        """The tensor as vectors can read it: in rows of neighbours, or as one constant number."""
        place = tensor.place()
        is_number = tensor.block is None and not any(place[machine.ROW_STRIDE :])
        return tensor if place and (is_number or place[machine.COLUMN_STRIDE] == 1) else self._gathered(tensor)

    def _with_a_unit_stride(self, tensor: "Tensor") -> "Tensor":
        """The tensor as a product's left side must be: with neighbours along its rows, or along its columns."""
        return tensor if 1 in tensor.place()[machine.ROW_STRIDE :] else self._gathered(tensor)

    def _gathered(self, tensor: "Tensor") -> "Tensor":
        out = self.new(tensor.shape)
        start = tensor.addresses.min(keepdims=True)
        source = tensor.with_addresses(start).place()
        self._note(machine.GATHER, out, source, source, source, len(self.indices))
        self.indices += (tensor.addresses - start).ravel().tolist()
        return out

    def _note(
        self, code: int, out: "Tensor", left: list[int], right: list[int], addend: list[int], inner: int = 0
    ) -> None:
        rows = math.prod(out.shape[:-1])
        self.operations.append(
            [code, rows, out.shape[-1], inner, self._no_bounds, *out.place(), *left, *right, *addend]
        )
        self._latest = None if code == machine.GATHER else out.block


def _addresses(start: int, shape: tuple[int, ...], spill: int = 0) -> Ints:
    rows = np.arange(math.prod(shape[:-1]))[:, None] * whole_vectors(shape[-1] + spill)
    return (start + rows + np.arange(shape[-1])).reshape(shape)


class Tensor:
    """Addresses among the constants, or in the block of working memory that starts at `block`."""

    def __init__(self, program: Program, addresses: Ints, block: int | None) -> None:
        self.addresses = addresses
        self.shape: tuple[int, ...] = addresses.shape
        self._program = program
        self.block = block

    def with_addresses(self, addresses: Ints) -> "Tensor":
        return Tensor(self._program, addresses, self.block)

    def place(self) -> list[int]:
        """Where the tensor is as a matrix with even strides. It is empty if there are no such strides."""
        matrix = self.addresses.reshape(-1, self.shape[-1])
        rows, columns = matrix.shape
        start = int(matrix[0, 0])
        row_stride = int(matrix[1, 0]) - start if rows > 1 else 0
        column_stride = int(matrix[0, 1]) - start if columns > 1 else 1
        if (matrix != start + np.arange(rows)[:, None] * row_stride + np.arange(columns) * column_stride).any():
            return []
        return [machine.CONSTANTS if self.block is None else machine.OWN, start, row_stride, column_stride]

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
