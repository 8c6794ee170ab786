multiramp_pass(Normalize Normalize.cpp LINK MultiRampTransforms)
