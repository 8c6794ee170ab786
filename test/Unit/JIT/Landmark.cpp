// A library whose builds differ in one character.

extern "C" const char landmark[] = "version " VERSION;
