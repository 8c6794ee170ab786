multiramp_pass(Simplify Simplify.cpp)
