"""Optional dependencies: a missing one says how to install it."""

import importlib.util

EXTRAS = {
    "train": ("torch", "sb3_contrib", "onnx", "onnxscript", "tensorboard"),
    "serve": ("fastapi", "fastapi_offline", "platformdirs", "pydantic_settings", "uvicorn"),
    "datasets": ("minari", "pyarrow"),
    "ray": ("ray",),
    "openspiel": ("pyspiel",),
}


class MissingExtra(ImportError):
    """A library that comes with one of the extras is not installed."""


def require(extra: str) -> None:
    """Raise `MissingExtra` unless the extra's libraries are installed. None of them is imported."""
    for module in EXTRAS[extra]:
        try:
            found = importlib.util.find_spec(module) is not None
        except (ImportError, ValueError):
            found = False
        if not found:
            raise MissingExtra(
                f"{module} is not installed; it comes with the extra fridgefeast-env[{extra}]. "
                f'In a clone of the project, run: pip install ".[{extra}]"',
                name=module,
            )
