"""What the tests' Python programs do with the simulated driver."""

import ctypes


def use_card(card=0):
    """Gives the card's name, or the error."""
    driver = ctypes.CDLL("libcuda.so.1")
    name = ctypes.create_string_buffer(64)
    context = ctypes.c_void_p()
    error = (
        driver.cuInit(0)
        or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), card)
        or driver.cuDeviceGetName(name, len(name), card)
    )
    return f"error {error}" if error else name.value.decode()
