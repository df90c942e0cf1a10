"""A few tests on the card, for pytest."""

import pytest
import torch


@pytest.mark.parametrize("size", [1, 64, 1024])
def test_a_sum_counts_its_ones(size: int) -> None:
    assert torch.ones(size, device="cuda").sum().item() == size


def test_the_card_multiplies_as_the_host_does() -> None:
    matrix = torch.arange(16.0).reshape(4, 4)
    assert torch.equal((matrix.cuda() @ matrix.cuda()).cpu(), matrix @ matrix)
