"""Notes the answer to each query of pynvml that needs no struct from its caller. It sets nothing."""

import ctypes
import inspect
import itertools
import os
import re

import pynvml

QUERY = re.compile(r"nvml(Device|System|Unit|Gpm|)(Get|Is|Query|OnSame|Validate)\w+")
SELECTORS = (
    "type id scope sensor threshold errorType counterType locationType infoRomObject fan sourceFilter "
    "apiType sampling_type perfPolicyType counter cpuNumber level link capability p2pIndex "
    "encoderQueryType index profile profileId mode"
)


def plain(value):
    """Without addresses, which differ between processes."""
    if isinstance(value, pynvml.c_nvmlFieldValue_t):
        return value.nvmlReturn or (value.valueType, value.value.ullVal)
    if isinstance(value, (ctypes.Structure, ctypes.Union)):
        return {field[0]: plain(getattr(value, field[0])) for field in value._fields_ if field[0] != "ulVal"}
    if isinstance(value, (list, tuple, ctypes.Array)):
        return [plain(each) for each in value]
    if isinstance(value, (ctypes._Pointer, ctypes.c_void_p)):
        return bool(value)
    return value.value if isinstance(value, ctypes._SimpleCData) else value


def answer(function, arguments):
    try:
        return plain(function(*arguments))
    except pynvml.NVMLError as error:
        return f"error {error.value}, {error}"


def argument_choices():
    device = pynvml.nvmlDeviceGetHandleByIndex(0)
    # pynvml's words have 64 bits on both systems.
    words = 2 * -(-os.cpu_count() // 64)
    return {
        **dict.fromkeys(SELECTORS.split(), range(4)),
        **dict.fromkeys(["handle", "device", "handle1", "handle2", "device1", "device2"], [device]),
        **dict.fromkeys(["cpuSetSize", "nodeSetSize"], [words]),
        "timeStamp": [2**63],
        "uuid": [answer(pynvml.nvmlDeviceGetUUID, [device])],
        "serial": [answer(pynvml.nvmlDeviceGetSerial, [device])],
        "pciBusId": [answer(lambda: pynvml.nvmlDeviceGetPciInfo(device).busId, [])],
        "fieldIds": [[field] for field in range(1, pynvml.NVML_FI_MAX)],
    }


def main():
    pynvml.nvmlInit()
    choices = argument_choices()
    with open(os.environ["NVCUDA_TEST_OBSERVATIONS"], "w") as notes:
        for name in filter(QUERY.fullmatch, dir(pynvml)):
            function = getattr(pynvml, name)
            needed = [p.name for p in inspect.signature(function).parameters.values() if p.default is p.empty]
            if not set(needed) <= set(choices):
                continue
            for number, arguments in enumerate(itertools.product(*(choices[each] for each in needed))):
                print(f"{name} {number} = {answer(function, arguments)!a}", file=notes)
    pynvml.nvmlShutdown()


if __name__ == "__main__":
    main()
