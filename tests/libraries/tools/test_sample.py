import logging
import sys
import unittest
import warnings

import measured
import torch


class Sample(unittest.TestCase):
    def test_passes(self):
        warnings.warn("from a test", DeprecationWarning)
        torch.tensor(torch.ones(1))  # PyTorch warns
        self.assertEqual(measured.double(torch.ones(1)).item(), 2)

    def test_fails_with_what_it_has_printed(self):
        print("on stdout")
        print("on stderr", file=sys.stderr)
        logging.getLogger("sample").warning("logged")
        self.assertEqual(torch.ones(2).sum().item(), 3)
