"""Seeded random functions give what plain Python gives."""

import multiramp as mr
from programs import Generator
from reference import compare

CALLS = 6
LIMITS = ["64 bits", "2**53", "a float is NaN, or out of bounds for numpy.u"]


def test_generated_functions(load, request):
    first, count = map(request.config.getoption, ["first_seed", "programs"])
    compared = 0
    for seed in range(first, first + count):
        generator = Generator(seed)
        text = generator.module()
        function = mr.jit(load(text).f)
        try:
            for arguments in generator.calls(CALLS):
                compared += compare(function, *arguments, may_refuse=LIMITS)
        except Exception as error:
            error.add_note(f"The program of seed {seed} is:\n{text}")
            raise
    # In the other calls Python raises an exception, and so must the kernel.
    assert compared > count * CALLS / 3
