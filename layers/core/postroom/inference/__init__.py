"""The one interface to models: text, structured data, embeddings and transcription."""

from postroom.inference.client import Inference, Meter
from postroom.inference.types import (
    Image,
    ModelBusy,
    ModelFailed,
    ModelRefused,
    NoModel,
    RateLimited,
    ReplyCutShort,
    SpendCapReached,
    Usage,
)

__all__ = [
    "Image",
    "Inference",
    "Meter",
    "ModelBusy",
    "ModelFailed",
    "ModelRefused",
    "NoModel",
    "RateLimited",
    "ReplyCutShort",
    "SpendCapReached",
    "Usage",
]
