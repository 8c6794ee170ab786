#ifndef MULTIRAMP_TEST_FUZZ_PARSERS_MOCK_H
#define MULTIRAMP_TEST_FUZZ_PARSERS_MOCK_H

#include "multiramp/Artifact.h"

namespace multiramp::fuzz {

/// Loads a verified artifact on a device that runs no code, and calls or
/// launches it with arguments that suit its signature. The device holds the
/// common layer to what Backend.h promises. Endless loops are cut short.
void runOnMock(Artifact artifact);

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_PARSERS_MOCK_H
