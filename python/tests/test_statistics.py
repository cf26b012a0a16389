"""Scalers and batch norms, exported and then opened by `fromJSON`."""

import numpy as np
import pytest
import torch
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from torch import nn
from torchvision.ops import FrozenBatchNorm2d

import tensorprep

SCALERS = [
    StandardScaler(),
    StandardScaler(with_mean=False),
    StandardScaler(with_std=False),
    StandardScaler(with_mean=False, with_std=False),
    MinMaxScaler(),
    MinMaxScaler((-1, 3), clip=True),
    RobustScaler(),
    RobustScaler(quantile_range=(10, 90), unit_variance=True),
    RobustScaler(with_centering=False, with_scaling=False),
    MaxAbsScaler(),
    MaxAbsScaler(clip=True),
    make_pipeline(StandardScaler()),
]


def features(seed, rows):
    """Among them are a constant one, one far from 0, and a missing value."""
    data = np.random.default_rng(seed).normal([0, 7, 1e6, -3], [1, 0, 5, 1e-3], (rows, 4))
    data[1, 0] = np.nan
    return data


@pytest.mark.parametrize("scaler", SCALERS, ids=repr)
def test_a_scaler_transforms_as_scikit_learn(scaler, device):
    file = tensorprep.export(scaler.fit(features(0, 20)))
    data = features(1, 200) + [0, 1, 0, 0]
    ours = device.run("statistics", file, data, method="transform")
    np.testing.assert_allclose(ours, scaler.transform(data), rtol=2e-7, atol=1e-7)
    ours = device.run("statistics", file, data, method="inverse")
    np.testing.assert_allclose(ours, scaler.inverse_transform(data), rtol=2e-7, atol=1e-7)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_feature_that_was_never_seen_is_named():
    with pytest.raises(tensorprep.ExportError, match="StandardScaler .* center of nan at index 1"):
        tensorprep.export(StandardScaler().fit([[1, np.nan], [2, np.nan]]))


@pytest.mark.parametrize(
    "layer",
    [
        nn.BatchNorm2d(3),
        nn.BatchNorm2d(3, eps=0.01, momentum=None),
        nn.BatchNorm2d(3, affine=False),
        nn.BatchNorm1d(3),
        nn.SyncBatchNorm(3),
        FrozenBatchNorm2d(3),
    ],
    ids=repr,
)
def test_a_batch_norm_evaluates_as_torch(layer, device):
    torch.manual_seed(0)
    for tensor in layer.state_dict().values():
        tensor.copy_(torch.rand(tensor.shape) + 0.5)
    file, x = tensorprep.export(layer), torch.randn(2, 3, 5, 1)
    assert layer.training
    with torch.no_grad():
        expected = layer.eval()(x[..., 0])[..., None] if isinstance(layer, nn.BatchNorm1d) else layer.eval()(x)
    np.testing.assert_allclose(
        device.run("statistics", file, x.double().numpy(), method="forward"), expected, atol=1e-6
    )
